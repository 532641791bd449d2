/* Which characters the terminal can show. */
#pragma once

/* Sets LC_CTYPE, and no more, since dates and numbers must be those of --batch. Call it before
 * terminal_open. */
void characters_choose(void);
