"""A failure in Nightschool stays out of the host, and shows in `status`."""

import pytest

from nightschool import Nightschool
from nightschool.integrations.shield import shielded


def test_a_failure_is_logged_by_type_and_shown_everywhere_until_the_next_success(ns, db, caplog):
    with shielded(ns, "openai"):
        raise KeyError("I keep bees")
    with Nightschool(db) as other:
        assert other.status().problems == ns.status().problems == ["the openai integration failed: KeyError"]
        assert other.workspace("elsewhere").status().problems == []
        with shielded(ns, "anthropic"):
            pass
        assert len(other.status().problems) == 1
        with shielded(ns, "openai"):
            pass
        assert other.status().problems == ns.status().problems == []
    assert "KeyError" in caplog.text and "bees" not in caplog.text


def test_a_success_clears_the_failure_of_an_earlier_process(db):
    with Nightschool(db) as first, shielded(first, "hook"):
        raise OSError
    with Nightschool(db) as second:
        assert second.status().problems
        with shielded(second, "hook"):
            pass
        assert second.status().problems == []


def test_a_closed_nightschool_raises_nothing_and_an_interrupt_passes(ns):
    ns.close()
    with shielded(ns, "openai"):
        ns.record.message("Hello")
    with pytest.raises(KeyboardInterrupt), shielded(ns, "openai"):
        raise KeyboardInterrupt
