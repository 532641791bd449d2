"""What `redact` finds, and what suggestions keep out of a rule file."""
import itertools
import json

import pytest

from sandbox import rule

FAKE = "Fake0" * 8
PEM_LINE = "RmFrZSBrZXkgZm9yIGEgdGVzdA+/" * 2 + "RmFrZQ12"
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))

SECRETS = [
    "Cookie: «sid=abc; theme=\"dark\"; n=1»", "Set-Cookie: «sid=abc; Path=/»", '{"cookie":"«a=b; c=d»","n":1}',
    "GET /a;jsessionid=«AB12» 200", "mysql -u root -p«x» shop", "mysql -u root -p shop", "sshpass -p «x» ssh h",
    "curl -u al:«x» h", "redis-cli -h h -a «x» ping", "run --db-password '«a b»' -v", "keytool -storepass «x» -list",
    '{"argv":["run","--password","«x»","-v"]}', '{"argv":["mysql","-p«x»"]}', "ssh -p 22 h", "run --password --help",
    "DB_PASS=«x» run", "tests: pass=3 fail=0", "al:«x»@tcp(db:3306)/shop", "jdbc:oracle:thin:al/«x»@db",
    "redis://:«x»@db",
    "GET /?next=%2F%3Ftoken%3D«x»%26a", '{"passwords":["«a","b»"],"n":["c"]}', "{'tokens': ['«a', 'b»'], 'n': 1}",
    '{"password":"«a»","b":"c"}', "{'password': '«a»', 'b': 'c'}", '{"secret":{},"tokens":[]}',
    '{"passwords":[ "«a" , null, "b»" ],"n":"c"}',
    '{"env":[{"name":"DB_PASSWORD","value":"«x»"},{"name":"A","value":"b"}]}',
    '{"h":[["authorization","«Basic x»"],["cookie","«a=b»"],["host","h"]]}', '{"fields":["password","name"]}',
    '{"name":"token","kind":"a"}', "ldapsearch -x -w «x» -b dc=a", "smbclient //h/s -U al%«x»", "sqlplus -s al/«x@db»",
    "sqlcmd -U sa -P «x»", "curl -sSu al:«x» h", "curl --proxy-user al:«x» h", "echo «x» | sudo -S ls", "echo x | wc",
    "htpasswd -cb f al «x»", "unzip -P «x» a.zip", "7z x -p«x» a.7z", "openssl enc -k «x»", "az login -u al -p «x»",
    "amqp://al:«x/y»@mq/", "http://h:80/a@b", "http://[fe80::1]:80/a@b", f"GET /cb?code=«{FAKE}»&a=1", "GET /a?code=DE",
    "AccountName=a;AccountKey=«x==»;", "用户密码为：«x»", "令牌：«x»", "パスワード：«x»", "비밀번호: «x»", "Passwort: «x»",
    'Authorization: Digest username="al", response="«6629fae4»"', f"Authorization: «{FAKE}»", "authorization: denied",
    "CREATE USER a IDENTIFIED BY '«x»'",
    f"with «ghp_{FAKE}» as", f"«xoxb-{FAKE}»", f"«sk-{FAKE}»", "«AKIA" + "FAKE" * 4 + "»",
    "task-0123456789012345678901234",
    "密码=«abc»，用户=al", "密码：«abc» ok", "password：«abc»", '{"密码":"«abc»"}', "where password=? and a=?",
    BEGIN, f"«{PEM_LINE}»", "«RmFrZQ==»", END, f'{{"pem":"{BEGIN}«\\n{FAKE}\\n»{END}"}}', "0123456789abcdef" * 4,
    "Done", f"Mar  7 09:15:00 web1 app[7]: «{PEM_LINE}»", f"digest x{PEM_LINE}",
    "==> Parameters: «x(String), 1(Long)»", "==> Parameters: ", "<==        Row: «1, x»",
]


def redact(box, log):
    return box.split(rule("^", "-"), log, "-r", "redact").stdout


def test_what_redact_finds(box):
    got = redact(box, "".join(line.replace("«", "").replace("»", "") + "\n" for line in SECRETS)).decode()
    assert got.splitlines() == ["***".join(line.replace("»", "«").split("«")[::2]) for line in SECRETS]


@pytest.mark.parametrize("encoding, line, wanted", [
    ("latin-1", "café für jürgen@example.de password=é1 ok\n", "café für *** password=*** ok\n"),
    ("gbk", "登录 密码：abc123 成功\n", "登录 密码：*** 成功\n"),
])
def test_redact_reads_other_encodings(box, encoding, line, wanted):
    assert redact(box, line.encode(encoding) * 50) == wanted.encode(encoding) * 50


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
def test_redact_leaves_json_valid(box, separators):
    starts = ["password=", "token: ", "--password ", "Cookie: a=", "密码：", "mysql -p", "curl -u a:", "?key=", "Bearer ",
              BEGIN, "",
              "==> Parameters: ", "<== Row: ", "password '"]
    ends = ["", "x", "x\\", "'x", '"x', '"x"', "x\ny", "a@b.cc", "é\\", "x,", '{"token":1}']
    values = [a + b for a, b in itertools.product(starts, ends)]
    values += [256, -1.5e-9, None, True, [], {}, [1, 2], ["a", "b"], ["a", 1], [1, "a"], [None], [[1]], [{"a": 1}],
               {"id": 1}]
    records = [shape for key in ("m", "max_tokens") for value in values
               for shape in ({key: value}, {key: value, "n": "it's"}, {"a": [{key: value}, {"n": 1}]})]
    log = "".join(json.dumps(record, separators=separators, ensure_ascii=separators[0] == ",") + "\n"
                  for record in records)
    broken = []
    for before, after in zip(log.splitlines(), redact(box, log).decode().splitlines(), strict=True):
        try:
            assert json.loads(after).keys() == json.loads(before).keys()
        except (ValueError, AssertionError):
            broken.append(f"{before} -> {after}")
    assert not broken, "\n".join(broken[:25])


def test_a_masked_json_number_becomes_a_string(box):
    log = '{"a":4711,"b":[1, 4711],"c":"x,4711,y","d":"{\\"e\\":4711}"}\nn=4711, m\n'
    got = box.split("[input]\nmask = 4711\n" + rule("^", "-"), log).stdout.decode()
    assert got == '{"a":"***","b":[1, "***"],"c":"x,***,y","d":"{\\"e\\":\\"***\\"}"}\nn=***, m\n'


@pytest.mark.parametrize("message", [
    "login password=swordfish accepted", "login password: Swordfish", 'set secret="open swordfish" now',
    "token=!!swordfish## used",
    "run --password swordfish", "Authorization: Bearer swordfish", '{"msg":"login password=swordfish ok"}',
    "密码=swordfish 登录",
    "==> Parameters: swordfish(String)",
])
def test_suggestions_hold_no_secret(box, message):
    box.write("a.log", "".join(f"2024-03-07 09:15:{n:02} INFO {message}\n" for n in range(20)))
    rules = box.run("--suggest", "a.log").stdout.decode()
    assert "swordfish" not in rules.lower() and "!!" not in rules and "example = " in rules
    box.batch(rules, "a.log")
    assert box.read("out/other.log") == b""
    box.run("--check", "-r", "t.rules")
