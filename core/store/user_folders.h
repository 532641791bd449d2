/* logsplit's folders in the user's XDG directories. Any thread. The caller frees each path. */
#pragma once

char *user_config_folder(void);
char *user_state_folder(void);
