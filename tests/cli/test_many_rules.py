"""Rule sets of thousands of rules, and the limit."""


def rules(count, more=""):
    return "".join(f"[rule r{n}]\nmatch = event{n}x\nto = f{n % 5}.log\n{more.format(n=n)}" for n in range(count))


def test_the_examples_of_a_large_set_are_all_judged(box):
    good = rules(1000, "example = an event{n}x\ncounter-example = event{n}y\n")
    box.write("t.rules", good)
    assert b"2000 examples passed" in box.run("--check", "-r", "t.rules").stdout
    box.write("t.rules", good + "[rule late]\nmatch = ^\\w\nto = late.log\nexample = event7x\nexample = z\n")
    said = box.run("--check", "-r", "t.rules", status=1).said
    assert 'rule "r7"' in said and "takes it first" in said and "1 of 2002 examples failed" in said


def test_rules_of_the_command_line_get_distinct_names(box):
    box.run("--batch", "-n", "--report", "report.json", *["-e", "a"] * 3, "-e", "a-2", stdin="a\n")
    assert [rule["name"] for rule in box.report()["rules"]] == ["a", "a-2", "a-3", "a-2-2"]


def test_the_rule_past_the_limit_is_named(box):
    box.write("t.rules", "".join(f"[rule r{n}]\ndrop = yes\n" for n in range(100001)))
    assert "t.rules:200001:2: more than 100000 rules" in box.run("--check", "-r", "t.rules", status=2).said
