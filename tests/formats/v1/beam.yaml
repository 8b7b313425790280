format_version: 1
inputs: {scores: scores.csv, layout: metrics_in_columns, tool: tool, dataset: dataset, na_values: [timeout], sep: ",", decimal: ".", skiprows: 0, encoding: utf-8, tools_in: rows}
metrics: [f1, {id: runtime, normalization: zscore}, gradient]
cards: [cards]
drop_tools: [D]
drop_datasets: []
missing: worst
across_datasets: {f1: rank}
normalization: {f1: min_max}
bounds: {gradient: [0, 3]}
weighting: {method: ahp, comparisons: [[1, 3, 2], [1/3, 1, 1], [1/2, 1, 1]]}
aggregation: {method: promethee_ii, preference: linear, q: 0.05, p: 0.5}
sensitivity: {n_samples: 20, choice_grid: false}
seed: 1
outputs: {result: rank.json, methods: methods.txt, bibtex: references.bib, r_script: check.R}
