- id: exact_match
  label: exact match
  polarity: higher_is_better
  aliases: [em]
  description: Share of the answers that equal the reference.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: acc_norm
  label: length-normalized accuracy
  polarity: higher_is_better
  description: Accuracy when the log-likelihood of each choice is divided by its length, as in lm-evaluation-harness.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: pass
  label: pass rate
  polarity: higher_is_better
  aliases: [pass@k, pass_rate, passed]
  description: Share of the problems for which one of k samples passes the tests, as in pass@1.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: correct
  label: share correct
  polarity: higher_is_better
  aliases: [is_correct]
  description: Whether an answer is right, or the share of the answers that are.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: resolved
  label: share resolved
  polarity: higher_is_better
  description: Whether a patch resolves its issue, or the share of the issues that are resolved.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: perplexity
  polarity: lower_is_better
  aliases: [ppl]
  description: Exponential of the mean negative log-likelihood.
  range: [1, null]
  scale: ratio
  comparable: false

- id: bits_per_byte
  polarity: lower_is_better
  description: Mean negative log-likelihood of a byte, to the base 2.
  range: [0, null]
  scale: ratio

- id: bleu
  label: BLEU
  polarity: higher_is_better
  description: Precision of n-grams against reference translations, with a penalty for brevity.
  range: [0, 100]
  scale: ratio
  comparable: true

- id: chrf
  label: chrF
  polarity: higher_is_better
  description: F-score of character n-grams against reference translations.
  range: [0, 100]
  scale: ratio
  comparable: true

- id: wer
  label: word error rate
  polarity: lower_is_better
  aliases: [word_error_rate]
  description: Substitutions, deletions and insertions per word of the reference.
  range: [0, null]
  scale: ratio
  comparable: true
