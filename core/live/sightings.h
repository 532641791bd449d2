/* The files that one survey finds. */
#pragma once

#include "core/input/rotation.h"
#include "core/live/tracker.h"

/* Why a file was looked at. */
enum standing {
    STANDING_INPUT,      /* it is an INPUT, or lies in one */
    STANDING_GENERATION, /* a rotated name of a file INPUT, so any news in it are that log's */
    STANDING_ARCHIVE,    /* it lay beside a file INPUT before we first read that */
    STANDING_NEIGHBOUR,  /* it lies beside a file INPUT, and matters only if it holds a trail */
};

struct sighting {
    struct input *input;
    char *path;   /* absolute */
    char *family; /* the path of the live file of its rotation family */
    struct rotation rotation;
    enum standing standing;
    struct file_look look;
    size_t rank, family_rank; /* where it, and its family, come among the INPUTs */

    struct trail *trail;
    bool is_postponed; /* it was undecided, and could not be examined */
    bool is_undecided; /* it has no trail yet, or nothing has been read under the one that it has */
};

static inline bool sighting_is_live(const struct sighting *sighting)
{
    return g_str_equal(sighting->path, sighting->family);
}

/* The regular files that the INPUTs stand for now, and the rotated siblings of file INPUTs: an
 * array that owns struct sighting *, each file once, and each family together, oldest first. The
 * first listing also sets up tracker->pipes, and is the only one that can fail. */
GPtrArray *sightings_list(struct tracker *tracker, GError **error);
/* Adds the file INPUTs to tracker->roots: from now on their new rotated siblings are read. */
void sightings_note_roots(struct tracker *tracker);

/* Makes the sighting's file that of the trail. */
void sighting_attach(struct tracker *tracker, struct sighting *sighting, struct trail *trail);
/* Gives a trail to each undecided sighting whose file can be examined, and adds the new ones to
 * tracker->trails. Adds to the set `unsure` the stems of those that cannot. */
void sightings_identify(struct tracker *tracker, GPtrArray *sightings, GHashTable *unsure);
