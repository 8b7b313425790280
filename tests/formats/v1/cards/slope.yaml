format_version: 1
id: slope
polarity: target_value
aliases: [gradient]
description: Best at 1.
range: [0, null]
scale: ratio
normalization: target_relative
across_datasets: median
baseline: 0
target: 1
citation: Our own definition
