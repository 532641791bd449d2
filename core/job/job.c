#include "core/job/job.h"

#include "rules/base/error.h"

#include <sched.h>
#include <unistd.h>

enum { MAX_DEFAULT_THREADS = 8 }; /* more would only wait for the ordered steps */

static unsigned usable_processors(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (unsigned)CPU_COUNT(&allowed) : 1;
}

struct job job_defaults(const struct ruleset *rules, GPtrArray *inputs)
{
    return (struct job){
        .rules = rules,
        .inputs = inputs,
        .now = timestamp_now(rules ? rules->time.zone : NULL),
        .output = { .folder = "logsplit-out", .stdout_fd = STDOUT_FILENO },
        .limits = { .threads = MIN(usable_processors(), MAX_DEFAULT_THREADS),
                    .memory = 256 << 20,
                    .max_record = 64 << 20,
                    .max_files = 100000,
                    .block_size = 512 << 10 },
    };
}

bool job_needs_time(const struct job *job)
{
    return job->since.known || job->until.known || job->merge ||
           ruleset_needs(job->rules).fields & USES_TIME;
}

const struct input *job_find_input(const struct job *job, const struct stat *file)
{
    for (size_t i = 0; S_ISREG(file->st_mode) && job->inputs && i < job->inputs->len; i++) {
        const struct input *input = job->inputs->pdata[i];
        if (input->device == file->st_dev && input->inode == file->st_ino)
            return input;
    }
    return NULL;
}

bool job_check_stdout(const struct job *job, GError **error)
{
    struct stat file;
    const struct input *input =
        fstat(job->output.stdout_fd, &file) == 0 ? job_find_input(job, &file) : NULL;
    return !input ||
           fail(error, ERROR_FAILED,
                "standard output leads to %s, which is an input; send it elsewhere", input->name);
}

bool job_goes_on(const struct job *job, GError **error)
{
    if (job->progress && job->progress->cancel)
        return fail(error, ERROR_CANCELLED, "cancelled");
    return true;
}
