- id: runtime
  label: running time
  polarity: lower_is_better
  aliases: [run_time, time, wall_time, elapsed, elapsed_time, duration, runtime_s, seconds, real_time, walltime]
  description: Time to run, in any one unit.
  range: [0, null]
  scale: ratio
  normalization: log_min_max
  across_datasets: geometric_mean
  comparable: false
  is_time: true

- id: cpu_time
  label: CPU time
  polarity: lower_is_better
  aliases: [cputime]
  description: Processor time, in any one unit.
  range: [0, null]
  scale: ratio
  normalization: log_min_max
  across_datasets: geometric_mean
  comparable: false
  is_time: true

- id: fit_time
  label: training time
  polarity: lower_is_better
  aliases: [train_time, training_time]
  description: Time to train, in any one unit.
  range: [0, null]
  scale: ratio
  normalization: log_min_max
  across_datasets: geometric_mean
  comparable: false
  is_time: true

- id: predict_time
  label: prediction time
  polarity: lower_is_better
  aliases: [inference_time, latency]
  description: Time to predict, in any one unit.
  range: [0, null]
  scale: ratio
  normalization: log_min_max
  across_datasets: geometric_mean
  comparable: false
  is_time: true

- id: peak_memory
  label: peak memory
  polarity: lower_is_better
  aliases: [memory, max_rss, peak_rss, memory_mb]
  description: Peak memory, in any one unit.
  range: [0, null]
  scale: ratio
  normalization: log_min_max
  across_datasets: geometric_mean
  comparable: false

- id: throughput
  polarity: higher_is_better
  description: Work done in a unit of time.
  range: [0, null]
  scale: ratio
  normalization: log_min_max
  across_datasets: geometric_mean
  comparable: false

- id: cost
  label: cost
  polarity: lower_is_better
  aliases: [cost_usd]
  description: What a run costs, in any one unit.
  range: [0, null]
  scale: ratio
