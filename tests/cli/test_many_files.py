"""Splits into many files, where destinations are remembered and writes are put off."""
from sandbox import rule


def test_values_that_differ_in_one_byte_or_in_length_get_files_of_their_own(box):
    values = ["a" * length for length in range(1, 27)]
    values += [value[:at] + "b" + value[at + 1:] for value in values for at in range(len(value))]
    box.split(rule(r"^(\w+)$", "{1}.log"), "".join(f"{value}\n" for value in values * 2))
    box.expect({f"{value}.log": f"{value}\n" * 2 for value in values})


def test_records_keep_their_order_through_early_writes(box):
    """More than 20 MiB wait for these files together, before any one has enough for a write."""
    lines = [f"f{number % 600} {number} {'x' * 1000}\n" for number in range(30_000)]
    box.split(rule(r"^(f\d+) ", "{1}.log"), "".join(lines), "-j", 3)
    box.expect({f"f{file}.log": "".join(lines[file::600]) for file in range(600)})


def test_taken_copied_and_unmatched_records_keep_their_order_in_one_file(box):
    lines = [f"{('taken', 'other', 'other', 'beside', 'hit', 'other', 'other')[number % 7]} {number}\n"
             for number in range(7000)]
    rules = ("[output]\nunmatched = all.log\n" + rule("^taken", "all.log", name="a")
             + rule("^hit", "all.log", "before = 1\n", name="b") + "[rule c]\nmatch = ^beside\ndrop = yes\n")
    box.split(rules, "".join(lines), "--block-size", 4000)
    box.expect({"all.log": "".join(lines)})
