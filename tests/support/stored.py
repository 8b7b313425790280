"""Scores through their stored form."""

import json

from beam._core.codec import jsonable
from beam.data._stored import RunStore, scores_reader


def store_scores(scores):
    store = RunStore([scores])
    data = store.store(scores, scores.tool_info, scores.dataset_info)
    return json.loads(json.dumps({"scores": data, "run_tables": jsonable(store.tables())}))


def restore_scores(data):
    return scores_reader(data["run_tables"])(data["scores"])
