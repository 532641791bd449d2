"""`format = mybatis`: what is certain runs, what is not is unsettled, and masks hold in both."""
import subprocess

import pytest

from sandbox import rule

HEAD = "2024-03-07 09:15:00.123 DEBUG [a] shop.M.f - "
PREPARING, PARAMETERS, EXECUTING = "==>  Preparing: ", "==> Parameters: ", "==>  Executing: "


def sql_rules(more="", masks=()):
    settings = "".join(f"mask = {mask}\n" for mask in masks)
    return f"[input]\nmultiline = yes\n{settings}" + rule("==>", "sql.log", "format = mybatis\n" + more)


def log_of(*messages, head=HEAD):
    return "".join(f"{head}{message}\n" for message in messages)


def pair(sql, values):
    return log_of(PREPARING + sql, PARAMETERS + values)


def runnable(box):
    return [line for line in box.read("out/sql.log").decode().splitlines() if not line.startswith("--")]


def unsettled(box):
    return box.read("out/sql.log").count(b"-- UNSETTLED")


A, B = "UPDATE pet SET age = ?", "DELETE FROM pet WHERE id = ?"


@pytest.mark.parametrize("first, second, again, wanted", [
    ((A, "1(Long)"), (B, "2(Long)"), "3(Long)", None),
    ((A, "1(Long)"), (B, "x(String)"), "3(Long)", None),
    ((A, "1(Long)"), (B, "2(Integer)"), "null", None),
    ((A + ", name = ?", "1(Long), x(String)"), (B, "y(String)"), "3(Long), z(String)", None),
    ((A + ", n = ?", "1(Long), 1(Long)"), (B, "2(Long)"), "3(Long), 4(Long)", "UPDATE pet SET age = 3, n = 4;"),
    ((A, "1(Long)"), (B, "2(Integer)"), "3(Integer)", "DELETE FROM pet WHERE id = 3;"),
    ((A, "x(String)"), (B + " + ?", "a(String), b(String)"), "c(String), d(String)",
     "DELETE FROM pet WHERE id = 'c' + 'd';"),
    ((A, "1(Long)"), (A, "2(Long)"), "3(Long)", "UPDATE pet SET age = 3;"),
])
@pytest.mark.parametrize("resumes", [False, True])
def test_values_without_a_preparing_of_their_own(box, first, second, again, wanted, resumes):
    rules = sql_rules().replace("yes", "no")
    state = ["--state", "state"] if resumes else []
    box.write("a.log", pair(*first) + pair(*second))
    if resumes:
        box.batch(rules, *state, "a.log")
    box.append("a.log", log_of(PARAMETERS + again))
    box.batch(rules, *state, "a.log")
    assert (runnable(box)[2:], unsettled(box)) == (([wanted], 0) if wanted else ([], 1))


def test_elapsed_time_does_not_choose_a_statement(box):
    lines = [(5, PREPARING + A), (5, PARAMETERS + "1(Long)"), (6, PREPARING + B), (6, PARAMETERS + "2(Long)"),
             (6, PARAMETERS + "3(Long)")]
    box.split(rule("==>", "sql.log", "format = mybatis\n"),
              "".join(f"{ms} [a] DEBUG m.f - {text}\n" for ms, text in lines))
    assert (len(runnable(box)), unsettled(box)) == (2, 1)


def test_a_statement_used_again_is_known_by_its_mapper(box):
    age, remove = (HEAD.replace("M.f", name) for name in ("M.age", "M.remove"))
    log = (log_of(PREPARING + A, PARAMETERS + "1(Long)", head=age) +
           log_of(PREPARING + B, PARAMETERS + "2(Long)", head=remove) +
           log_of(PARAMETERS + "3(Long)", head=age) + log_of(EXECUTING + "DELETE FROM visit"))
    box.run("--batch", "-r", "mybatis", "-o", "out", stdin=log)
    assert runnable(box) == ["UPDATE pet SET age = 1;", "DELETE FROM pet WHERE id = 2;", "UPDATE pet SET age = 3;",
                             "DELETE FROM visit;"]


@pytest.mark.parametrize("sql", [
    "delete from t where a = 1 -- note and b < now()", "update t set a = 1 -- note , b = 2", "select 1 -- note + 1",
    "select a from t order by a -- newest Desc", "delete from -- the table t", "delete from t -- x where(a)",
    "delete from t -- one where a = 1 -- why?", "delete from t # old where a = 1", "delete from t\nDROP TABLE u",
])
@pytest.mark.parametrize("prepared", [False, True])
def test_a_statement_whose_end_is_unknown(box, sql, prepared):
    box.split(sql_rules(), pair(sql, "") if prepared else log_of(EXECUTING + sql))
    assert (runnable(box), unsettled(box)) == ([], 1)


def test_values_are_not_joined_to_suit_a_comment(box):
    box.split(sql_rules(), pair("delete from t where a = ? -- note and b = ?", "x(String), y(String)"))
    assert (runnable(box), unsettled(box)) == ([], 1)


@pytest.mark.parametrize("sql", ["select 1 -- the user's well-known row.", "select 1 -- 查询用户", "select '-- and x'"])
def test_a_comment_of_mere_words_is_settled(box, sql):
    box.split(sql_rules(), log_of(EXECUTING + sql))
    assert (runnable(box)[0].rstrip(";"), unsettled(box)) == (sql, 0)


@pytest.mark.parametrize("head", [
    HEAD + "unknown user ", HEAD + "user: ", HEAD + "q=", HEAD + "got '", HEAD + 'body="', HEAD + "args [",
    HEAD + "bad name - ", HEAD + "用户 ", HEAD + "10.0.0.1 ", HEAD + "no such user a.b - ", HEAD + "failed\n  ",
    "09:15:00 WARN [a] shop.Login - ", "09:15:00 INFO [a] shop.Echo - ", "09:15:00 DEBUG Login - name: ",
    "09:15:00 DEBUG [a] shop.Login unknown ", "09:15:00|DEBUG|main|shop.Login|name ", "unknown user ",
    "09:15:00 DEBUG 7 --- [main] c.e.Login    : no user ", "Mar  7 09:15:00 web sshd[7]: Invalid user ",
])
def test_a_quotation_is_no_statement(box, head):
    box.split(sql_rules(), log_of(PREPARING + "DROP TABLE t", PARAMETERS, EXECUTING + "DROP TABLE u", head=head))
    assert runnable(box) == []


@pytest.mark.parametrize("head", [
    "", "DEBUG [main] - ", "DEBUG ", "[DEBUG] ", "09:15:00 DEBUG main ", "09:15:00 DEBUG find - ",
    "09:15:00 DEBUG c.e.M.f ",
    "09:15:00 [main] DEBUG c.e.M.f - [debug,143] - ", "09:15:00 - shop - DEBUG - ",
    "09:15:00 DEBUG - shop - c.e.M.f - ",
    "09:15:00 DEBUG c.e.M.f:debug:143 ", "09:15:00 DEBUG c.e.M.f debug 143 - ", "09:15:00 DEBUG c.e.M.f : [TID: N/A] ",
    "09:15:00 INFO  [stdout] (default task-1) ", "09:15:00 [main] c.e.M.f -- ", "09:15:00 DEBUG c.e.M.f - 4bf92f35 - ",
    "09:15:00 [main] [c.e.M.f]-[DEBUG] ", "09:15:00 DEBUG traceId=ab12 c.e.M.f - ", "shop main c.e.M.f DEBUG - ",
    "Mar  7 09:15:00 web app[7]: 09:15:00 DEBUG [a] c.e.M.f - ", "api-1  | 09:15:00 DEBUG 1 --- [a] c.e.M.f : ",
    "09:15:00 DEBUG user=bob env=prod c.e.M.f - ", "09:15:00 DEBUG c.e.M.f:143 - ", "09:15:00 DEBUG c.e.M.f: ",
    "09:15:00 DEBUG DefaultQuartzScheduler_Worker-1 c.e.M.f - ", "09:15:00 DEBUG - worker-1 - c.e.M.f - ",
])
def test_a_layout_is_no_quotation(box, head):
    box.split(sql_rules(), log_of(PREPARING + "select ?", PARAMETERS + "1(Long)", head=head))
    assert runnable(box) == ["select 1;"]


def test_an_error_that_quotes_a_statement_stays_an_error(box):
    line = log_of("bad name " + PREPARING + "DROP TABLE t").replace("DEBUG", "ERROR")
    box.run("--batch", "-r", "mybatis", "-o", "out", stdin=line)
    box.expect({"sql.log": "", "error.log": line})


@pytest.mark.parametrize("sql, value, unset, standard, mysql", [
    ("select ?", "C:\\", None, "select 'C:\\';", "select 'C:\\\\';"),
    ("select ?", "\\' or 1", None, "select '\\'' or 1';", "select '\\\\'' or 1';"),
    ("select 'it\\'s', ?", "x", None, None, "select 'it\\'s', 'x';"),
    ("select 'C:\\', ?", "x", None, "select 'C:\\', 'x';", None),
    ("select ?", "C:\\dir", "select 'C:\\dir';", "select 'C:\\dir';", "select 'C:\\\\dir';"),
    ("select j #> ?", "x", "select j #> 'x';", "select j #> 'x';", None),
])
def test_where_a_string_ends_depends_on_the_dialect(box, sql, value, unset, standard, mysql):
    for setting, wanted in [("", unset), ("dialect = standard\n", standard), ("dialect = mysql\n", mysql)]:
        box.split(sql_rules(setting), pair(sql, value + "(String)"), "--force")
        assert (runnable(box), unsettled(box)) == (([wanted], 0) if wanted else ([], 1))


@pytest.mark.parametrize("sql, values, wanted", [
    ("UPDATE u SET password = ?, name = ?", "hunter2(String), bob(String)",
     "UPDATE u SET password = '***', name = 'bob'"),
    ("UPDATE u SET password=?,name=?", "it's hunter2(String), bob(String)", "UPDATE u SET password='***',name='bob'"),
    ("UPDATE u SET `pwd` = md5(concat(?, salt)), n = ?", "hunter2(String), 1(Long)",
     "UPDATE u SET `pwd` = md5(concat('***', salt)), n = 1"),
    ("UPDATE u SET token = ?, secret = ?", "null, -1.5(Double)", "UPDATE u SET token = NULL, secret = -'***'"),
    ('INSERT INTO u (name, "password", n) VALUES (?, ?, ?), (lower(?), sha(?), 2)',
     "al(String), hunter2(String), 1(Long), bob(String), hunter2(String)",
     """INSERT INTO u (name, "password", n) VALUES ('al', '***', 1), (lower('bob'), sha('***'), 2)"""),
    ("INSERT INTO u (value, api_key) SELECT ?, ? FROM dual UNION ALL SELECT ?, 'hunter2'",
     "a(String), hunter2(String), b(String)",
     "INSERT INTO u (value, api_key) SELECT 'a', '***' FROM dual UNION ALL SELECT 'b', '***'"),
    ("SELECT password FROM u WHERE ? = u.token OR secret IN (?, ?) AND id = ? LIMIT ?",
     "hunter2(String), hunter2(String), hunter2(String), 7(Long), 1(Long)",
     "SELECT password FROM u WHERE '***' = u.token OR secret IN ('***', '***') AND id = 7 LIMIT 1"),
    ("SELECT 1 FROM u WHERE (name, password) IN ((?, ?))", "bob(String), hunter2(String)",
     "SELECT 1 FROM u WHERE (name, password) IN (('bob', '***'))"),
    ("INSERT INTO l (a, b, c) VALUES (?, ?, ?)", "/a?token=hunter2(String), al@example.com(String), 1(Long)",
     "INSERT INTO l (a, b, c) VALUES ('/a?token=***', '***', 1)"),
    ("INSERT INTO u (name, password) VALUES (?, ?)", "a(String), hunter2(String), c(String)", None),
    ("INSERT INTO u (token, n) VALUES ('hunter2', ?)", "", None),
    ("UPDATE u SET password = ?", "hunter2", None),
    ("INSERT INTO u VALUES (?, md5(?), CAST(? AS text), 'hunter2', ?, ?)",
     "7(Long), hunter2(String), hunter2(String), null, 2024-03-07 09:15:00.0(Timestamp)",
     "INSERT INTO u VALUES (7, md5('***'), CAST('***' AS text), '***', NULL, '2024-03-07 09:15:00.0')"),
    ("INSERT INTO u SELECT id, ? FROM v WHERE name = ?", "hunter2(String), bob(String)",
     "INSERT INTO u SELECT id, '***' FROM v WHERE name = 'bob'"),
    ("INSERT INTO u VALUE (?) ON DUPLICATE KEY UPDATE a = VALUES(a), b = ?", "hunter2(String), bob(String)",
     "INSERT INTO u VALUE ('***') ON DUPLICATE KEY UPDATE a = VALUES(a), b = 'bob'"),
    ("{call add_user(?, ?)}", "hunter2(String), 7(Long)", "call add_user('***', 7)"),
    ("EXEC add_user ?, 'hunter2'", "hunter2(String)", "EXEC add_user '***', '***'"),
    ("SELECT log_in(?) AS ok, 'x'", "hunter2(String)", "SELECT log_in('***') AS ok, 'x'"),
    ("SELECT 1 FROM u WHERE lower(password) = ? AND lower(name) LIKE concat(?, '%') AND a BETWEEN ? AND ?",
     "hunter2(String), b(String), c(String), d(String)",
     "SELECT 1 FROM u WHERE lower(password) = '***' AND lower(name) LIKE concat('b', '%') AND a BETWEEN 'c' AND 'd'"),
    ("SELECT 1 FROM u WHERE (? IS NULL OR token = ?) AND name IN (?, ?)",
     "hunter2(String), hunter2(String), a(String), b(String)",
     "SELECT 1 FROM u WHERE ('***' IS NULL OR token = '***') AND name IN ('a', 'b')"),
])
def test_redacted_sql(box, sql, values, wanted):
    box.write("all.rules", rule("=> Par", "all.log", "continue = yes\n"))
    box.run("--batch", "-r", "all.rules", "-r", "redact", "-r", "mybatis", "-o", "out", stdin=pair(sql, values))
    assert runnable(box) == ([wanted + ";"] if wanted else [])
    assert b"hunter2" not in b"".join(box.files().values())


@pytest.mark.parametrize("mask, wanted", [
    (r"pin\s*=\s*(\S+)", "SET pin = '***', name = 'bob';"), (r"pin=(\d{4})", "SET pin = '***', name = 'bob';"),
    (r"\b4711\b", "SET pin = '***', name = 'bob';"), (r"4711, name = '(\w+)", "SET pin = 4711, name = '***';"),
    (r"Parameters: (.*)", "SET pin = '***', name = '***';"),
])
def test_any_mask_applies_to_the_finished_statement(box, mask, wanted):
    box.split(sql_rules(masks=[mask]), pair("SET pin = ?, name = ?", "4711(Long), bob(String)"))
    assert runnable(box) == [wanted]


def test_an_unsettled_statement_keeps_its_secret_column(box):
    box.split(sql_rules(masks=[r"pin = (\S+)"]), pair("SET pin = ?, name = ?", "4711(Long)"))
    assert unsettled(box) == 1 and b"4711" not in box.read("out/sql.log")


@pytest.fixture
def mariadb(box):
    """A server of its own, without a network. Gives a function that feeds SQL to the client."""
    (box.root / "data").mkdir()
    server = subprocess.Popen(
        ["/usr/sbin/mariadbd", "--no-defaults", f"--datadir={box.root}/data", f"--tmpdir={box.root}/data",
         "--socket=socket",
         "--skip-networking", "--skip-grant-tables", "--skip-innodb", "--default-storage-engine=MyISAM", "--user=root"],
        stderr=subprocess.DEVNULL)
    box.children.append(server)

    def client(sql, *options):
        return subprocess.run(["mariadb", "--no-defaults", "--protocol=socket", "--socket=socket", "-N", *options],
                              cwd=box.root / "data", input=sql, capture_output=True)

    box.wait(lambda: server.poll() is not None or client(b"select 1").returncode == 0, "MariaDB")
    assert server.poll() is None
    return client


def test_mariadb_stores_each_value_as_it_was_logged(box, mariadb):
    plain = [b"C:\\", b"\\' OR 1=1 -- x", b"it's", b'"\\"', b"a\0b", b"a\rb", b"\x1a", b"a;\n\\q\nDELIMITER x\n-- b",
             b"#?%_\\%",
             b"/*", b""]
    stray = [b"\xbf\\', 0); DROP TABLE t; -- ", b"\xe4\\", b"\xbf'", b"\xf0\x9f\\n", b"\x81\0"]
    for charset, values in [("utf8mb4", [*plain, *stray, "中\\".encode()]), ("gbk", plain + stray)]:
        log = (HEAD + "订单已保存 " * 200 + "\n" + log_of(PREPARING + "INSERT INTO t VALUES (?, ?) # why?")).encode()
        log += b"".join(f"{HEAD}{PARAMETERS}".encode() + value + b"(String), %d(Long)\n" % n for n,
                        value in enumerate(values))
        box.split(sql_rules("dialect = mysql\n"), log, "--force")
        script = (f"CREATE DATABASE d_{charset}; USE d_{charset}; CREATE TABLE t (v BLOB, n INT);\n".encode() +
                  box.read("out/sql.log") + b"SELECT HEX(v) FROM t ORDER BY n;")
        done = mariadb(script, f"--default-character-set={charset}")
        assert done.stdout.decode().splitlines() == [value.hex().upper() for value in values], done.stderr
