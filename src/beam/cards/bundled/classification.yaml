- id: accuracy
  label: accuracy
  polarity: higher_is_better
  aliases: [acc, predictive_accuracy]
  description: Share of correct predictions.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: balanced_accuracy
  polarity: higher_is_better
  aliases: [balanced_acc, balacc, bacc]
  description: Mean recall over the classes.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: error_rate
  label: error rate
  polarity: lower_is_better
  aliases: [misclassification_rate, classification_error]
  description: Share of wrong predictions.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: precision
  polarity: higher_is_better
  aliases: [ppv]
  description: Share of predicted positives that are positive.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: recall
  polarity: higher_is_better
  aliases: [sensitivity, tpr]
  description: Share of positives that are found.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: specificity
  polarity: higher_is_better
  aliases: [tnr]
  description: Share of negatives that are predicted negative.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: f1
  label: F1
  polarity: higher_is_better
  aliases: [f1_score, f_measure]
  description: Harmonic mean of precision and recall.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: macro_f1
  label: macro F1
  polarity: higher_is_better
  aliases: [f1_macro]
  description: Mean F1 over the classes.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: auc
  label: AUC
  polarity: higher_is_better
  aliases: [auroc, roc_auc, auc_roc, area_under_roc_curve]
  description: Area under the ROC curve.
  range: [0, 1]
  scale: interval
  baseline: 0.5
  comparable: true

- id: auprc
  label: AUPRC
  polarity: higher_is_better
  aliases: [pr_auc, aupr, average_precision]
  description: Area under the precision-recall curve.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: mcc
  label: MCC
  polarity: higher_is_better
  aliases: [matthews_corrcoef]
  description: Matthews correlation coefficient.
  range: [-1, 1]
  scale: interval
  baseline: 0
  citation: Matthews (1975)
  comparable: true

- id: kappa
  label: Cohen's kappa
  polarity: higher_is_better
  aliases: [cohen_kappa, cohens_kappa]
  description: Cohen's agreement beyond chance.
  range: [-1, 1]
  scale: interval
  baseline: 0
  citation: Cohen (1960)
  comparable: true

- id: logloss
  label: log loss
  polarity: lower_is_better
  aliases: [log_loss, cross_entropy]
  description: Mean negative log-probability of the true class.
  range: [0, null]
  scale: ratio

- id: brier
  label: Brier score
  polarity: lower_is_better
  aliases: [brier_score]
  description: Squared error of the predicted probabilities; up to 2 when summed over classes.
  range: [0, 2]
  scale: ratio
  citation: Brier (1950)
  comparable: true

- id: calibration_slope
  polarity: target_value
  description: Slope of the outcome on the linear predictor; 1 is calibrated.
  scale: interval
  target: 1
  comparable: true

- id: neg_log_loss
  label: negative log loss
  polarity: higher_is_better
  description: The log loss with its sign changed, as the scorers of scikit-learn give it.
  range: [null, 0]
  scale: interval
