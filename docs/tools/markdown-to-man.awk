# Turns a page of docs/ into a man page:
#   awk -v name=NAME -v section=N -v summary=TEXT -v version=V -v date=YYYY-MM-DD -f THIS PAGE
# It knows the Markdown that those pages use. A code block right below the title is the synopsis,
# and each row of a table becomes a tagged paragraph.

# Without gsub, in whose replacements the awks disagree about backslashes.
function replace(text, old, new,    at, done) {
    for (done = ""; (at = index(text, old)); text = substr(text, at + length(old)))
        done = done substr(text, 1, at - 1) new
    return done text
}

function literal(text) {
    text = replace(replace(text, "\\", "\\e"), "-", "\\-")
    text = replace(replace(replace(text, "'", "\\(aq"), "`", "\\(ga"), "\"", "\\(dq")
    return replace(replace(text, "^", "\\(ha"), "~", "\\(ti")
}

function reference(page) {
    sub(/#.*/, "", page)
    if (page in manual)
        return manual[page] == name "(" section ")" ? "" : " (" manual[page] ")"
    return page == "" ? "" : " (" page ")"
}

function prose(text,    done, link) {
    for (done = ""; match(text, /\]\([^)]*\)/); text = substr(text, RSTART + RLENGTH)) {
        link = substr(text, RSTART + 2, RLENGTH - 3)
        done = done substr(text, 1, RSTART - 1) reference(link)
    }
    text = replace(replace(done text, "\\", "\\e"), "[", "")
    while (match(text, /\*\*/)) {
        bold = !bold
        text = substr(text, 1, RSTART - 1) (bold ? "\\fB" : "\\fR") substr(text, RSTART + 2)
    }
    return text
}

function inline(text,    parts, count, i, done) {
    count = split(text, parts, "`")
    for (i = 1; i <= count; i++) {
        if (i > 1)
            done = done ((in_span = !in_span) ? "\\fB" : "\\fR")
        done = done (in_span ? literal(parts[i]) : prose(parts[i]))
    }
    return done
}

function put(text) {
    print (text ~ /^[.']/ ? "\\&" : "") text
    at_heading = 0
}

function heading(macro, text) {
    print macro " " inline(text)
    at_heading = 1
}

function begin_block() {
    if (!has_description++)
        heading(".SH", "DESCRIPTION")
    if (!at_heading)
        print ".PP"
}

function table_row(line, cells,    count, i) {
    count = split(replace(line, "\\|", SUBSEP), cells, "|") - 2
    for (i = 1; i <= count; i++) {
        cells[i] = replace(cells[i + 1], SUBSEP, "|")
        gsub(/^ +| +$/, "", cells[i])
    }
    return count
}

BEGIN {
    manual["command-line.md"] = "logsplit(1)"
    manual["rule-file.md"] = "logsplit-rules(5)"
    manual["cluster.md"] = "logsplit-spark(1)"
    print ".TH " toupper(name) " " section " " date " \"logsplit " version "\""
    print ".nh\n.ad l\n.SH NAME\n" name " \\- " summary
}

/^ *```/ {
    if (block == "code") {
        print ".EE\n.RE"
        block = ""
        next
    }
    if (has_description || has_synopsis++)
        begin_block()
    else
        print ".SH SYNOPSIS"
    print (has_description ? ".RS 4" : ".RS 0") "\n.EX"
    block = "code"
    next
}
block == "code" { put(literal($0)); next }

/^ *$/ { block = ""; next }
/^# / { next }
/^## / { has_description = 1; heading(".SH", toupper(substr($0, 4))); next }
/^###+ / { sub(/^#+ /, ""); heading(".SS", $0); next }

/^\|[-|: ]+$/ { next }
/^\|/ && block != "table" { columns = table_row($0, titles); block = "table"; next }
/^\|/ {
    table_row($0, row)
    print ".TP"
    put(row[1] == "" ? "\\&" : inline(row[1]))
    filled = 0
    for (column = 2; column <= columns; column++) {
        if (row[column] == "")
            continue
        if (filled++)
            print ".br"
        put((columns > 2 && titles[column] != "" ? inline(titles[column]) ": " : "") inline(row[column]))
    }
    next
}

match($0, /^ *([-*]|[0-9]+\.) /) {
    print ".IP " ($1 ~ /[0-9]/ ? $1 : "\\(bu") " 4"
    block = "text"
    $0 = substr($0, RLENGTH + 1)
}
{
    if (block != "text")
        begin_block()
    block = "text"
    sub(/^ +/, "")
    put(inline($0))
}

END {
    print ".SH SEE ALSO"
    print "logsplit(1), logsplit-rules(5), logsplit-spark(1), pcre2pattern(3)"
    print ".PP\nThe pages whose names end in .md are in share/doc/logsplit/docs."
}
