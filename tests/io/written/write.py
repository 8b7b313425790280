"""Let other programs write the files in this folder, which the tests of the reader open.

Run it in an environment that has inspect-ai, optuna, mlflow-skinny, pandas and google-benchmark.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ACCURACY = {("svm", "iris"): 0.9, ("svm", "wine"): 0.8, ("knn", "iris"): 0.7, ("knn", "wine"): 0.6}
BENCHMARK = """
import google_benchmark as benchmark

@benchmark.register(name="sort")
@benchmark.option.arg(10)
@benchmark.option.arg(1000)
def by_sorting(state):
    while state:
        sorted(range(state.range(0)))

@benchmark.register(name="scan")
@benchmark.option.unit(benchmark.kMillisecond)
@benchmark.option.arg(10)
@benchmark.option.arg(1000)
def by_scanning(state):
    if state.range(0) == 1000:
        state.skip_with_error("too large")
    while state:
        [max(range(100)) for _ in range(state.range(0))]

benchmark.main()
"""


def write_mlflow():
    import mlflow

    os.environ["MLFLOW_ALLOW_FILE_STORE"] = "true"
    mlflow.set_tracking_uri("file:mlruns")
    with mlflow.start_run(run_name="sweep"):
        for (model, data), accuracy in ACCURACY.items():
            for seed in (1, 2):
                mlflow.start_run(nested=True)
                mlflow.log_params({"model": model, "dataset": data, "seed": seed, "lr": 0.1})
                failed = (model, data, seed) == ("knn", "wine", 2)
                if not failed:
                    mlflow.log_metrics({"accuracy": accuracy + seed / 100, "margin": seed})
                mlflow.end_run("FAILED" if failed else "FINISHED")
    runs = mlflow.search_runs()
    private = ["artifact_uri", "tags.mlflow.user", "tags.mlflow.source.name"]
    runs.assign(**dict.fromkeys(private, "removed")).to_csv(HERE / "mlflow.csv", index=False)


def write_optuna():
    import optuna

    def objective(trial):
        model = trial.suggest_categorical("model", ["svm", "knn"])
        rate = trial.suggest_categorical("lr", [0.1, 0.01])
        trial.set_user_attr("test_accuracy", ACCURACY[model, "iris"] - rate)
        return ACCURACY[model, "iris"] + rate

    grid = optuna.samplers.GridSampler({"model": ["svm", "knn"], "lr": [0.1, 0.01]}, seed=0)
    study = optuna.create_study(direction="maximize", sampler=grid)
    study.optimize(objective)
    study.trials_dataframe().to_csv(HERE / "optuna.csv")


def write_google_benchmark():
    Path("timing.py").write_text(BENCHMARK)
    flags = ["--benchmark_min_time=20x", "--benchmark_repetitions=2", "--benchmark_format=json"]
    data = json.loads(subprocess.check_output([sys.executable, "timing.py", *flags]))
    data["context"] |= {"host_name": "removed", "executable": "removed"}
    (HERE / "google_benchmark.json").write_text(json.dumps(data))


def write_inspect():
    import inspect_ai
    from inspect_ai.dataset import Sample
    from inspect_ai.model import ModelOutput
    from inspect_ai.scorer import includes
    from inspect_ai.solver import solver

    @solver
    def answer():
        async def solve(state, generate):
            if (state.model.name, state.sample_id, state.epoch) == ("small", 3, 2):
                raise RuntimeError("The tool crashed.")
            right = state.sample_id <= (3 if state.model.name == "large" else state.epoch)
            state.output = ModelOutput.from_content("mock", "yes" if right else "no")
            return state

        return solve

    samples = [Sample("Say yes.", target="yes", id=i) for i in (1, 2, 3, 4)]
    task = inspect_ai.Task(samples, solver=answer(), scorer=includes(), epochs=2, name="quiz")
    (HERE / "inspect").mkdir(exist_ok=True)
    for model in ("small", "large"):
        options = {"log_format": "json", "fail_on_error": False, "display": "none"}
        (log,) = inspect_ai.eval(task, f"mockllm/{model}", log_dir="logs", **options)
        data = json.loads(Path(log.location).read_text())
        for sample in data["samples"]:  # These are long, and name the folders of this machine.
            sample["events"] = []
            if sample.get("error"):
                sample["error"] |= {"traceback": "removed", "traceback_ansi": "removed"}
        (HERE / "inspect" / f"{model}.json").write_text(json.dumps(data))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for write in (write_mlflow, write_optuna, write_google_benchmark, write_inspect):
            write()
