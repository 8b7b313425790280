- id: asw_batch
  label: batch ASW
  polarity: higher_is_better
  aliases: [batch_asw, asw_label/batch]
  description: Batch mixing, as one minus the absolute silhouette width by batch within each cell type.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: asw_label
  label: label ASW
  polarity: higher_is_better
  aliases: [label_asw, cell_type_asw]
  description: Separation of cell types, as the silhouette width rescaled from [-1, 1] to [0, 1].
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: cell_cycle_conservation
  polarity: higher_is_better
  description: How much of the cell-cycle variance survives integration.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: clisi
  label: cLISI
  polarity: higher_is_better
  aliases: [graph_clisi]
  description: Purity of cell types among neighbours, rescaled as in scIB so that 1 is best. Raw cLISI runs from 1, which is best, to the number of cell types.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: ilisi
  label: iLISI
  polarity: higher_is_better
  aliases: [graph_ilisi]
  description: Diversity of batches among neighbours, rescaled as in scIB so that 1 is best. Raw iLISI runs from 1, which is worst, to the number of batches.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: graph_connectivity
  polarity: higher_is_better
  aliases: [graph_conn]
  description: Share of each cell type in its largest connected component.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: hvg_overlap
  label: HVG overlap
  polarity: higher_is_better
  aliases: [hvg_conservation]
  description: Overlap of the highly variable genes before and after integration.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: isolated_label_asw
  label: isolated-label ASW
  polarity: higher_is_better
  aliases: [isolated_label_silhouette]
  description: Silhouette width, rescaled to [0, 1], of the cell types that few batches hold.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: isolated_label_f1
  label: isolated-label F1
  polarity: higher_is_better
  description: Clustering F1 of the cell types that few batches hold.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: kbet
  label: kBET
  polarity: higher_is_better
  description: One minus the rejection rate of the k-nearest-neighbour batch effect test, as in scIB. For the raw rejection rate, lower is better.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: pcr
  label: PCR
  polarity: higher_is_better
  aliases: [pcr_comparison, pcr_batch]
  description: Relative fall in the variance that batch explains, as in scIB. For the raw variance from principal component regression, lower is better.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true

- id: trajectory_conservation
  polarity: higher_is_better
  aliases: [trajectory]
  description: Rank correlation of pseudotime before and after integration, rescaled to [0, 1] as in scIB.
  range: [0, 1]
  scale: interval
  citation: Luecken et al. (2022)
  comparable: true
