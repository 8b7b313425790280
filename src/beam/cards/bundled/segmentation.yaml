- id: dice
  label: Dice score
  polarity: higher_is_better
  aliases: [dsc, dice_score, dice_coefficient]
  description: Twice the overlap of two segmentations over the sum of their sizes. It is not the Dice loss.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: iou
  label: IoU
  polarity: higher_is_better
  aliases: [jaccard, jaccard_index, miou, mean_iou]
  description: Intersection over union.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: nsd
  label: normalized surface distance
  polarity: higher_is_better
  aliases: [surface_dice, normalized_surface_dice, normalized_surface_distance]
  description: Share of the two surfaces that lies within a tolerance of the other.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: hd95
  label: HD95
  polarity: lower_is_better
  aliases: [hausdorff95, hausdorff_95, hd_95]
  description: 95th percentile of the distances between two surfaces, in the unit of the image.
  range: [0, null]
  scale: ratio
  comparable: false

- id: hausdorff
  label: Hausdorff distance
  polarity: lower_is_better
  aliases: [hausdorff_distance]
  description: Largest distance from one surface to the other, in the unit of the image.
  range: [0, null]
  scale: ratio
  comparable: false

- id: assd
  label: ASSD
  polarity: lower_is_better
  aliases: [average_symmetric_surface_distance]
  description: Average symmetric surface distance, in the unit of the image.
  range: [0, null]
  scale: ratio
  comparable: false
