- id: ari
  label: ARI
  polarity: higher_is_better
  aliases: [adjusted_rand_index, adjusted_rand_score, ari_cluster/label]
  description: Adjusted Rand index against the true partition.
  range: [-0.5, 1]
  scale: interval
  baseline: 0
  citation: Hubert and Arabie (1985)
  comparable: true

- id: nmi
  label: NMI
  polarity: higher_is_better
  aliases: [normalized_mutual_information, normalized_mutual_info_score, nmi_cluster/label]
  description: Normalized mutual information with the true partition.
  range: [0, 1]
  scale: ratio
  comparable: true

- id: ami
  label: AMI
  polarity: higher_is_better
  aliases: [adjusted_mutual_information, adjusted_mutual_info_score]
  description: Mutual information with the true partition, adjusted for chance.
  range: [null, 1]
  scale: interval
  baseline: 0
  comparable: true

- id: silhouette
  label: silhouette width
  polarity: higher_is_better
  aliases: [silhouette_score]
  description: Mean silhouette width.
  range: [-1, 1]
  scale: interval
  citation: Rousseeuw (1987)
  comparable: true

- id: davies_bouldin
  label: Davies-Bouldin index
  polarity: lower_is_better
  aliases: [davies_bouldin_score]
  description: Scatter within clusters relative to their separation.
  range: [0, null]
  scale: ratio

- id: shannon_entropy_diff
  label: difference in entropy
  polarity: lower_is_better
  description: Absolute difference between the entropies of the found and the true cluster sizes.
  range: [0, null]
  scale: ratio
  citation: Duò et al. (2018)

- id: nclust_deviation
  label: error in the number of clusters
  polarity: lower_is_better
  description: Absolute difference between the found and the true number of clusters.
  range: [0, null]
  scale: ratio
  citation: Duò et al. (2018)
  comparable: true
