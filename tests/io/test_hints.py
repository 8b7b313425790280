"""Following a hint to the letter gives the right table, or another refusal."""

import ast
import io
import re

import pytest

import beam
from beam.data._scores import reading_text

HINT = re.compile(r"""\b([a-z_]+)=("[^"]*"|\[[^]]*\]|\{[^}]*\}|\d+)""")


def hints(message):
    return [{name: ast.literal_eval(value)} for name, value in HINT.findall(message)]


def load(text, **options):
    return beam.load_scores(io.StringIO(text.replace("|", "\n")), **options)


def refusal(text):
    with pytest.raises(beam.BeamError) as caught:
        load(text)
    return str(caught.value)


@pytest.mark.parametrize(
    "text",
    [
        "pipeline,dataset,ari|A,x,.9|B,x,.8|A,y,.7|B,y,.6",  # not tools_in, which would rank ari
        "pipeline,dataset,p,q|A,x,.9,1|B,x,.8,2|A,y,.7,3|B,y,.6,4",
        "dataset,acc,f1|x,.9,.8|y,.7,.6",
        "fold,acc,f1|1,.9,.8|2,.7,.6",
        "tool,x,y|A,0.91!,0.9|B,0.8,0.7",  # not na_values, which would delete the winner
        "dataset,A,B,Ours|x,.8,.7,0.9!|y,.8,.7,0.9!",  # nor dataset_info
        "tool,x,y|A,12s,9|B,80,70",
        "A,0.1,0.2|B,0.3,0.4",  # not skiprows, which would delete A
        "tool,dataset,acc|A,x,.1|A,x,.2",
    ],
)
def test_no_option_is_offered_where_none_is_safe(text):
    assert hints(refusal(text)) == []


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("dataset,domain,A,B|x,text,1,2|y,image,3,4", [(("A", "B"), ("x", "y"), 4)]),
        ("method,model,task,acc|A,a,x,1|A,b,x,1", [(("A/a", "A/b"), ("x",), 2)]),
        (
            "tool,task,k,acc|A,x,1,.5|A,x,5,.7",
            [(("A/1", "A/5"), ("x",), 2), (("A",), ("x/1", "x/5"), 2), (("A",), ("x",), 2)],
        ),
        (
            "tool,task,split,acc|A,x,train,1|A,x,test,.7",  # which are no replicates
            [(("A",), ("x",), 1)],
        ),
        ("tool;x;y|A;1.234;1|B;950;2", [(("A", "B"), ("x", "y"), 4)] * 2),
        (
            "instance,GA,RUN|f1,120,100|f2,220,200",
            [(("GA", "RUN"), ("f1", "f2"), 4), (("GA",), ("f1", "f2"), 2)],
        ),
    ],
)
def test_each_offered_option_keeps_every_score_under_its_tool(text, outcomes):
    found = [load(text, **options) for options in hints(refusal(text))]
    assert [(x.tool_names, x.dataset_names, len(x.runs())) for x in found] == outcomes


def test_a_column_of_statuses_is_not_offered_as_the_tools():
    assert "Is it" not in refusal("task,accuracy,status|x,.9,ok|y,.8,crash")


@pytest.mark.parametrize(
    ("name", "good", "bad", "statuses"),
    [
        ("result", "SAT", "ERROR", None),
        ("success", "True", "False", None),
        ("status", "0", "137", {0: "ok", 137: "memory"}),
        ("exit_code", "0", "1", {0: "ok", 1: "crash"}),
    ],
)
def test_statuses_that_are_not_used_are_pointed_out(name, good, bad, statuses):
    text = f"tool,dataset,runtime,{name}|A,x,5,{good}|B,x,0.1,{bad}"
    options, _ = hints(refusal(text))
    runs = load(text, metrics="runtime", statuses=statuses, **options).runs()
    assert runs["value"].fillna(-1).tolist() == [5, -1]
    assert not load(text.replace(f",{bad}", f",{good}"), metrics="runtime").warnings


def test_the_meaning_of_a_word_is_left_to_the_user():
    (options,) = hints(refusal(text := "tool,x,y|A,KILLED,1|B,2,3"))
    with pytest.raises(beam.BeamError, match="status of 'KILLED' must be"):
        load(text, **options)


def test_turning_is_offered_only_where_the_table_leaves_it_open():
    text = ",A,B|x,1,2|y,3,5"
    _, options = hints(refusal(text))
    assert load(text, **options).tool_names == ("A", "B")
    for settled in (",acc,time|A,1,2|B,1,3", "model,x,y|A,1,2|B,1,3", "dataset,A,B|x,1,2|y,3,5"):
        assert hints(reading_text(load(settled))) == []
