/* Static glibc's nl_langinfo_l ignores the locale that it is given, and answers for the thread's.
 */
#include "tui/portable/wrap.h"

#include <langinfo.h>
#include <locale.h>

char *ask_locale(nl_item item, locale_t locale) WRAPS(nl_langinfo_l);

char *ask_locale(nl_item item, locale_t locale)
{
    locale_t earlier = uselocale(locale);
    char *answer = nl_langinfo(item);
    uselocale(earlier);
    return answer;
}
