#include "rules/base/nearest.h"

enum { MAX_LENGTH = 40 };

static bool same_letter(char a, char b)
{
    return g_ascii_tolower(a) == g_ascii_tolower(b);
}

/* Letters to add, drop, change, or swap with their neighbour. */
static size_t edit_distance(struct bytes a, struct bytes b)
{
    size_t cost[MAX_LENGTH + 1][MAX_LENGTH + 1];
    for (size_t i = 0; i <= a.len; i++) {
        for (size_t j = 0; j <= b.len; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = cost[i - 1][j - 1] + !same_letter(a.data[i - 1], b.data[j - 1]);
            best = MIN(best, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && same_letter(a.data[i - 1], b.data[j - 2]) &&
                same_letter(a.data[i - 2], b.data[j - 1]))
                best = MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[a.len][b.len];
}

const char *nearest_word(struct bytes typed, const char *const *words, size_t count)
{
    const char *nearest = NULL;
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count && typed.len <= MAX_LENGTH; i++) {
        if (!words[i] || strlen(words[i]) > MAX_LENGTH)
            continue;
        struct bytes word = bytes_of(words[i]);
        size_t distance = edit_distance(typed, word);
        if (distance < least && distance <= MAX(typed.len, word.len) / 2) {
            least = distance;
            nearest = words[i];
        }
    }
    return nearest;
}
