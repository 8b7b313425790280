import copy
import pickle

import pytest

import beam
from beam._core.errors import Note, merged, methods_of, option, spelling


def test_a_note_survives_copying_and_reaches_the_warning():
    note = Note("few", "Too few.", methods="There were few.", n=3)
    for other in (copy.deepcopy(note), pickle.loads(pickle.dumps(note))):
        assert (other, vars(other)) == ("Too few.", vars(note))
    with pytest.warns(beam.BeamWarning) as caught:
        result = beam.stats.friedman([[1, 2], [2, 3], [3, 1]])
    assert [w.message.note.code for w in caught] == [note.code for note in result.warnings]


def test_notes_that_differ_in_their_subject_merge():
    notes = [Note("odd", f"{x} is odd.", methods=f"{x} was odd.", subject=x, n=1) for x in "abc"]
    others = [Note("plain", "One."), Note("plain", "Two."), Note("plain", "One.")]
    found = merged([notes[0], *others, *notes[1:]])
    assert found == ("a is odd. The same kind of problem concerns b and c.", "One.", "Two.")
    assert found[0].data == {"subjects": ["a", "b", "c"], "parts": [{"n": 1}] * 3}
    assert methods_of(found) == ["a was odd. The same kind of problem concerns b and c."]
    assert merged(found) == found


@pytest.mark.parametrize(
    ("style", "typed"),
    [
        ("flags", ["--statuses 'OUT OF TIME=timeout'", "--tool a,b", "--no-clip"]),
        ("yaml", ["`statuses: {OUT OF TIME: timeout}`", "`tool: [a, b]`", "`clip: false`"]),
        ("r", ['statuses = c("OUT OF TIME" = "timeout")', 'tool = c("a", "b")', "clip = FALSE"]),
    ],
)
def test_options_are_spelled_for_each_interface(style, typed):
    given = {"statuses": {"OUT OF TIME": "timeout"}, "tool": ["a", "b"], "clip": False}
    with spelling(style):
        assert [option(*item) for item in given.items()] == typed
