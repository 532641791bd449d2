"""What the benchmark times, and beside what."""
import shlex
from dataclasses import dataclass

from inputs import PROJECT
from make_fields_log import SERVICES
from make_log import TABLES

TWO = ["==>  Preparing:", "Caused by:"]
TWENTY = [*TWO, "==> Parameters:", "SQLException", "SocketTimeoutException", "status=5[0-9][0-9]", "status=40[13]",
          "status=404", "DELETE /api/[a-z]+/[0-9]+", "POST /api/(payments|invoices)/", "took [5-9][0-9][0-9][0-9] ms",
          "retry [23]$", "user=u000[0-9][0-9]", r"192\.0\.2\.(1|2|3) GET", "Total: 0$", "[ ]ERROR[ ]", "[ ]WARN[ ]",
          "common frames omitted", "refreshed 9[0-9][0-9] entries", r"at com\.shop\.(billing|auth)\."]
MANY = [f"/api/{TABLES[i % 8]}/{100 + i}[0-9]* status=[0-9]+" for i in range(200)]
REST = "[output]\nunmatched = rest.log\n"
USER = "match($0, /user=u[0-9]+/)"
USER_ID = "substr($0, RSTART + 5, RLENGTH - 5)"
SLOW_FAILURES = "[rule r]\nwhere = http.status >= 500 and duration_ms > 200\nto = 0.log\n"
BY_STATUS = "[rule r]\ncolumns = http.status, count(), sum(duration_ms)\nto = 0.log\n"
THIRTY = [f"service = {service} and {test}" for service in SERVICES[:6]
          for test in ("http.status >= 500", "duration_ms > 400", "level = warn and region = eu-west",
                       "http.method in (PUT, DELETE)", "http.path ~ /export$")]
JSON_LINES = "read_ndjson_objects(getenv('LOG'))"
ACCESS_COLUMNS = ",".join(f"c{i}:'{'bigint' if i in (6, 7) else 'text'}'" for i in range(10))
TIDY_TABLE = r"""mawk -F'[\t|]' '!/count/ {printf "%s %d %.2f %.2f\n", $1, $2, $3, $4}' 0.log | sort -o 0.log"""
TIDY_FOLDERS = ('for d in s=*/; do [ -d "$d" ] && n=${d#s=} && cat "$d"* > "${n%/}.log"; done; rm -rf s=* 0.log; '
                'for f in *; do sort -o "$f" "$f"; done')


@dataclass
class Workload:
    rules: str  # empty: whatever --suggest gives
    peer: str = ""  # a shell command that reads "$LOG" and writes the same files into the current folder
    target: float = 0  # the peer's time over ours
    form: object = "plain"
    piped: bool = False
    tidy: str = ""  # run untimed on both outputs, where the peer's names, order or spelling of numbers differ


def rules_for(patterns, more=""):
    return "".join(f"[rule r{i}]\nmatch = {p}\nto = {i}.log\n{more}" for i, p in enumerate(patterns))


def preset(name):
    return (PROJECT / f"rules/presets/{name}.rules").read_text()


def awk(program, which="mawk"):
    return f'{which} {shlex.quote(program)} "$LOG"'


def awk_for(patterns):
    return "".join('/%s/ {print > "%d.log"; next}\n' % (p.replace("/", r"\/"), i) for i, p in enumerate(patterns))


def ripgreps(flags):
    return " & ".join(f'rg {flags} {shlex.quote(p)} "$LOG" > {i}.log' for i, p in enumerate(TWO)) + "; wait"


def jq(flags, program):
    return f'jq {flags} {shlex.quote(program)} "$LOG" > 0.log'


def duckdb(query):
    return f"duckdb -list -noheader -c {shlex.quote(query)} > 0.log"


WORKLOADS = {
    "two-literals": Workload(rules_for(TWO), ripgreps("-F"), 1.3),
    "twenty-rules": Workload(REST + rules_for(TWENTY), awk(awk_for(TWENTY) + '{print > "rest.log"}'), 10),
    "200-rules": Workload(rules_for(MANY), awk(awk_for(MANY)), 120),
    "200-files": Workload(
        "[rule r]\nmatch = \\[(http-exec-\\d+)\\]\nto = {1}.log\n",
        awk('match($0, /\\[http-exec-[0-9]+\\]/) {print > (substr($0, RSTART + 1, RLENGTH - 2) ".log")}'), 6),
    "stack-traces": Workload(
        "[input]\nrecord-start = ^20\\d\\d-\n[rule r]\ncontains = Caused by:\nto = 0.log\n",
        awk('/^20[0-9][0-9]-/ {if (hit) print r > "0.log"; r = $0; hit = 0; next} {r = r "\\n" $0} '
            '/Caused by:/ {hit = 1} END {if (hit) print r > "0.log"}'), 6),
    "20000-files": Workload(
        "[rule r]\nmatch = user=(u\\d+)\nto = {1}.log\n",
        awk(f'{USER} {{k = {USER_ID}; b[k] = b[k] $0 "\\n"}} '
            'END {for (k in b) {printf "%s", b[k] > (k ".log"); close(k ".log")}}', "gawk"), 6),
    "count-by-key": Workload(
        "[rule r]\nmatch = user=(u\\d+)\nkey = {1}\nreduce = count\nto = 0.log\n",
        awk(f'{USER} {{n[{USER_ID}]++}} END {{for (k in n) print k "\\t" n[k]}}') + " | sort > 0.log", 4),
    "gzip-input": Workload(rules_for(TWO), ripgreps("-zF"), 5, "gzip"),
    "xz-folder": Workload(rules_for(TWO), ripgreps("-zFI --sort path"), 1.6, "xz-folder"),
    "json-field": Workload("[rule r]\njson = level ^error$\nto = 0.log\n",
                           jq("-c", 'select(.level == "error")'), 5, "json"),
    "json-every-record": Workload("[rule r]\nvalue = {json:ctx.thread}\nto = 0.log\n",
                                  jq("-r", ".ctx.thread"), 5, "json"),
    "json-where": Workload(
        SLOW_FAILURES,
        duckdb(f"select json from {JSON_LINES} "
               "where (json->>'$.http.status')::int >= 500 and (json->>'$.duration_ms')::double > 200"),
        2, "fields-json"),
    "json-needle": Workload(
        "[rule r]\nwhere = user = u12345\nto = 0.log\n",
        duckdb(f"select json from {JSON_LINES} where (json->>'user') = 'u12345'"), 4, "fields-json"),
    "json-split": Workload(
        "[rule r]\nto = {json:service}.log\n",
        duckdb(f"copy (select json->>'service' s, json from {JSON_LINES}) to '.' "
               "(format csv, partition_by s, header false, quote '', escape '', overwrite_or_ignore)"),
        2.5, "fields-json", tidy=TIDY_FOLDERS),
    "json-percentiles": Workload(
        "[rule r]\nwhere = has http.path\ncolumns = http.path, count(), p50(duration_ms), p99(duration_ms)\n"
        "to = 0.log\n",
        duckdb("select p, n, q[1], q[2] from (select http.path p, count(*) n, "
               "quantile_disc(duration_ms, [0.5, 0.99]) q from read_ndjson(getenv('LOG'), "
               "columns = {http: 'struct(path varchar)', duration_ms: 'double'}) where p is not null group by 1)"),
        1.5, "fields-json", tidy=TIDY_TABLE),
    "logfmt-where": Workload(
        SLOW_FAILURES,
        duckdb(r"select l from read_csv(getenv('LOG'), columns = {l: 'text'}, delim = e'\x01', quote = '', "
               r"escape = '', header = false, auto_detect = false) "
               r"where try_cast(regexp_extract(l, ' http\.status=(\d+)', 1) as int) >= 500 "
               r"and try_cast(regexp_extract(l, ' duration_ms=([\d.]+)', 1) as double) > 200"),
        3, "fields-logfmt"),
    "access-sum": Workload(
        "[rule r]\ncolumns = status, count(), sum(bytes)\nto = 0.log\n",
        duckdb("select c6, count(*), sum(c7) from read_csv(getenv('LOG'), delim = ' ', quote = '\"', "
               f"header = false, auto_detect = false, columns = {{{ACCESS_COLUMNS}}}) group by 1"),
        2, "fields-access", tidy=TIDY_TABLE),
    "unwrap-docker": Workload("[input]\nunwrap = docker\n[rule r]\ncontains = Caused by:\nto = 0.log\n",
                              jq("-j", '.log | select(contains("Caused by:"))'), 5, "docker"),
    "unwrap-cri": Workload("[input]\nunwrap = cri\nmultiline = yes\n" + rules_for(TWO), form="cri"),
    "crlf": Workload(REST + rules_for(TWENTY), form="crlf"),
    "ignore-case": Workload(REST + rules_for(TWENTY, "ignore-case = yes\n")),
    "coloured": Workload(REST + rules_for(TWENTY), form="coloured"),
    "pipe": Workload(REST + rules_for(TWENTY), piped=True),
    "10000-inputs": Workload(REST + rules_for(TWENTY), form="files"),
    "multiline-by-hour": Workload("[input]\nmultiline = yes\n[rule r]\nto = {time:%F/%H}.log\n"),
    "neighbours": Workload(rules_for(TWO[1:], "before = 3\nafter = 3\n")),
    "mask": Workload("[input]\nmask = user=(\\w+)\n" + REST + rules_for(TWO)),
    "mixed-formats": Workload(BY_STATUS.replace("http.status", "level, status, http.status"), form="fields-mixed"),
    "nested-json": Workload(BY_STATUS, form="fields-nested"),
    "shapeless-json": Workload(BY_STATUS, form="fields-shapeless"),
    "non-ascii-json": Workload(BY_STATUS, form="fields-non-ascii"),
    "logfmt-table": Workload(BY_STATUS, form="fields-logfmt"),
    "missing-field": Workload("[rule r]\nwhere = usr = u12345\nto = 0.log\n", form="fields-json"),
    "layout-table": Workload("[rule r]\ncolumns = level, logger, count()\nto = 0.log\n"),
    "30-conditions": Workload(REST + "".join(f"[rule r{i}]\nwhere = {c}\nto = {i}.log\n" for i, c in enumerate(THIRTY)),
                              form="fields-json"),
    **{name: Workload(preset(name)) for name in ("by-level", "by-day", "java-errors", "mybatis")},
    "redact": Workload(preset("redact") + REST + rules_for(TWO)),
    "access-log": Workload(preset("access-log"), form="fields-access"),
}
