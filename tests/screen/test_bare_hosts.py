"""The workbench on a server that lacks the user's locale or zone."""
import pytest

LOG = "2024-03-07 09:15:00 INFO 库存\n"


@pytest.mark.parametrize("before, shown", [
    ("LC_ALL=xx_XX.UTF-8 ", "库存"), ("LC_ALL= LC_CTYPE=UTF-8 ", "库存"), ("LC_ALL=xx_XX.GBK ", "<U+5E93>"),
    ("unset LC_ALL LC_CTYPE LANG; stty iutf8; ", "库存"), ("unset LC_ALL LC_CTYPE LANG; stty -iutf8; ", "<U+5E93>")])
def test_utf8_is_drawn_without_the_locale(box, term, before, shown):
    box.write("a.log", LOG)
    term.open("a.log", before=before)
    term.see(shown)
    term.quit()


def test_it_needs_no_controlling_terminal(box, term):
    box.write("a.log", LOG)
    term.open("a.log", before="setsid --wait ")
    term.see("库存")
    term.quit()


def test_a_missing_zone_is_named(box, term):
    box.write("a.log", LOG)
    term.open("a.log", before="TZ=Europe/Berln ")
    term.see('"Europe/Berln" in TZ', "EXIT=2")
