# The works that methods paragraphs cite, as BibTeX fields.
cronbach1951:
  type: article
  author: ["Cronbach, L. J."]
  title: "Coefficient alpha and the internal structure of tests"
  journal: "Psychometrika"
  year: 1951
  volume: 16
  number: 3
  pages: "297-334"
  doi: "10.1007/BF02310555"
benavoli2017:
  type: article
  author: ["Benavoli, A.", "Corani, G.", "Demšar, J.", "Zaffalon, M."]
  title: "Time for a change: a tutorial for comparing multiple classifiers through Bayesian analysis"
  journal: "Journal of Machine Learning Research"
  year: 2017
  volume: 18
  number: 77
  pages: "1-36"

corani2015:
  type: article
  author: ["Corani, G.", "Benavoli, A."]
  title: "A Bayesian approach for comparing cross-validated algorithms on multiple data sets"
  journal: "Machine Learning"
  year: 2015
  volume: 100
  pages: "285-304"
  doi: "10.1007/s10994-015-5486-z"
hubert1985:
  type: article
  author: ["Hubert, Lawrence", "Arabie, Phipps"]
  title: "Comparing partitions"
  journal: "Journal of Classification"
  year: 1985
  volume: 2
  number: 1
  pages: "193-218"
  doi: "10.1007/BF01908075"

rousseeuw1987:
  type: article
  author: ["Rousseeuw, Peter J."]
  title: "Silhouettes: a graphical aid to the interpretation and validation of cluster analysis"
  journal: "Journal of Computational and Applied Mathematics"
  year: 1987
  volume: 20
  pages: "53-65"
  doi: "10.1016/0377-0427(87)90125-7"

luecken2022:
  type: article
  author:
    - "Luecken, Malte D."
    - "Büttner, M."
    - "Chaichoompu, K."
    - "Danese, A."
    - "Interlandi, M."
    - "Mueller, M. F."
    - "Strobl, D. C."
    - "Zappia, L."
    - "Dugas, M."
    - "Colomé-Tatché, M."
    - "Theis, Fabian J."
  title: "Benchmarking atlas-level data integration in single-cell genomics"
  journal: "Nature Methods"
  year: 2022
  volume: 19
  number: 1
  pages: "41-50"
  doi: "10.1038/s41592-021-01336-8"

buttner2019:
  type: article
  author:
    - "Büttner, Maren"
    - "Miao, Zhichao"
    - "Wolf, F. Alexander"
    - "Teichmann, Sarah A."
    - "Theis, Fabian J."
  title: "A test metric for assessing single-cell RNA-seq batch correction"
  journal: "Nature Methods"
  year: 2019
  volume: 16
  number: 1
  pages: "43-49"
  doi: "10.1038/s41592-018-0254-1"

korsunsky2019:
  type: article
  author:
    - "Korsunsky, Ilya"
    - "Millard, Nghia"
    - "Fan, Jean"
    - "Slowikowski, Kamil"
    - "Zhang, Fan"
    - "Wei, Kevin"
    - "Baglaenko, Yuriy"
    - "Brenner, Michael"
    - "Loh, Po-Ru"
    - "Raychaudhuri, Soumya"
  title: "Fast, sensitive and accurate integration of single-cell data with Harmony"
  journal: "Nature Methods"
  year: 2019
  volume: 16
  number: 12
  pages: "1289-1296"
  doi: "10.1038/s41592-019-0619-0"

duo2018:
  type: article
  author: ["Duò, Angelo", "Robinson, Mark D.", "Soneson, Charlotte"]
  title: "A systematic performance evaluation of clustering methods for single-cell RNA-seq data"
  journal: "F1000Research"
  year: 2018
  volume: 7
  pages: "1141"
  doi: "10.12688/f1000research.15666.2"

hyndman2006:
  type: article
  author: ["Hyndman, R. J.", "Koehler, A. B."]
  title: "Another look at measures of forecast accuracy"
  journal: "International Journal of Forecasting"
  year: 2006
  volume: 22
  number: 4
  pages: "679-688"
  doi: "10.1016/j.ijforecast.2006.03.001"

matthews1975:
  type: article
  author: ["Matthews, B. W."]
  title: "Comparison of the predicted and observed secondary structure of T4 phage lysozyme"
  journal: "Biochimica et Biophysica Acta (BBA) - Protein Structure"
  year: 1975
  volume: 405
  number: 2
  pages: "442-451"
  doi: "10.1016/0005-2795(75)90109-9"

brier1950:
  type: article
  author: ["Brier, G. W."]
  title: "Verification of forecasts expressed in terms of probability"
  journal: "Monthly Weather Review"
  year: 1950
  volume: 78
  number: 1
  pages: "1-3"
  doi: "10.1175/1520-0493(1950)078<0001:VOFEIT>2.0.CO;2"

cohen1960:
  type: article
  author: ["Cohen, Jacob"]
  title: "A coefficient of agreement for nominal scales"
  journal: "Educational and Psychological Measurement"
  year: 1960
  volume: 20
  number: 1
  pages: "37-46"
  doi: "10.1177/001316446002000104"
patterson1971:
  type: article
  author: ["Patterson, H. D.", "Thompson, R."]
  title: "Recovery of inter-block information when block sizes are unequal"
  journal: "Biometrika"
  year: 1971
  volume: 58
  number: 3
  pages: "545-554"
  doi: "10.1093/biomet/58.3.545"
agarwal2021:
  type: article
  author:
    - "Agarwal, Rishabh"
    - "Schwarzer, Max"
    - "Castro, Pablo Samuel"
    - "Courville, Aaron"
    - "Bellemare, Marc G."
  title: "Deep reinforcement learning at the edge of the statistical precipice"
  journal: "Advances in Neural Information Processing Systems"
  year: 2021
  volume: 34
  pages: "29304-29320"

agresti2005:
  type: article
  author: ["Agresti, A.", "Min, Y."]
  title: "Simple improved confidence intervals for comparing matched proportions"
  journal: "Statistics in Medicine"
  year: 2005
  volume: 24
  number: 5
  pages: "729-740"

elo1978:
  type: book
  author: ["Elo, Arpad E."]
  title: "The Rating of Chessplayers, Past and Present"
  publisher: "Arco"
  year: 1978

nadeau2003:
  type: article
  author: ["Nadeau, Claude", "Bengio, Yoshua"]
  title: "Inference for the generalization error"
  journal: "Machine Learning"
  year: 2003
  volume: 52
  number: 3
  pages: "239-281"
  doi: "10.1023/A:1024068626366"

welch1947:
  type: article
  author: ["Welch, B. L."]
  title: "The generalization of Student's problem when several different population variances are involved"
  journal: "Biometrika"
  year: 1947
  volume: 34
  number: "1-2"
  pages: "28-35"
  doi: "10.1093/biomet/34.1-2.28"

wilson1927:
  type: article
  author: ["Wilson, E. B."]
  title: "Probable inference, the law of succession, and statistical inference"
  journal: "Journal of the American Statistical Association"
  year: 1927
  volume: 22
  number: 158
  pages: "209-212"
  doi: "10.1080/01621459.1927.10502953"
fishburn1967:
  type: article
  author: ["Fishburn, Peter C."]
  title: "Additive utilities with incomplete product sets: application to priorities and assignments"
  journal: "Operations Research"
  year: 1967
  volume: 15
  number: 3
  pages: "537-542"
  doi: "10.1287/opre.15.3.537"

hwang1981:
  type: book
  author: ["Hwang, C.-L.", "Yoon, K."]
  title: "Multiple Attribute Decision Making: Methods and Applications"
  publisher: "Springer"
  year: 1981
  doi: "10.1007/978-3-642-48318-9"

opricovic2004:
  type: article
  author: ["Opricovic, Serafim", "Tzeng, Gwo-Hshiung"]
  title: "Compromise solution by MCDM methods: a comparative analysis of VIKOR and TOPSIS"
  journal: "European Journal of Operational Research"
  year: 2004
  volume: 156
  number: 2
  pages: "445-455"
  doi: "10.1016/S0377-2217(03)00020-1"

brans1985:
  type: article
  author: ["Brans, Jean-Pierre", "Vincke, Philippe"]
  title: "A preference ranking organisation method (the PROMETHEE method for multiple criteria decision-making)"
  journal: "Management Science"
  year: 1985
  volume: 31
  number: 6
  pages: "647-656"
  doi: "10.1287/mnsc.31.6.647"

salabun2015:
  type: article
  author: ["Sałabun, Wojciech"]
  title: "The characteristic objects method: a new distance-based approach to multicriteria decision-making problems"
  journal: "Journal of Multi-Criteria Decision Analysis"
  year: 2015
  volume: 22
  number: "1-2"
  pages: "37-50"
  doi: "10.1002/mcda.1525"

shannon1948:
  type: article
  author: ["Shannon, Claude E."]
  title: "A mathematical theory of communication"
  journal: "Bell System Technical Journal"
  year: 1948
  volume: 27
  number: 3
  pages: "379-423"
  doi: "10.1002/j.1538-7305.1948.tb01338.x"

diakoulaki1995:
  type: article
  author: ["Diakoulaki, D.", "Mavrotas, G.", "Papayannakis, L."]
  title: "Determining objective weights in multiple criteria problems: the CRITIC method"
  journal: "Computers & Operations Research"
  year: 1995
  volume: 22
  number: 7
  pages: "763-770"
  doi: "10.1016/0305-0548(94)00059-H"

keshavarz2021:
  type: article
  author:
    - "Keshavarz-Ghorabaee, M."
    - "Amiri, M."
    - "Zavadskas, E. K."
    - "Turskis, Z."
    - "Antucheviciene, J."
  title: "Determination of objective weights using a new method based on the removal effects of criteria (MEREC)"
  journal: "Symmetry"
  year: 2021
  volume: 13
  number: 4
  pages: "525"
  doi: "10.3390/sym13040525"

saaty1980:
  type: book
  author: ["Saaty, Thomas L."]
  title: "The Analytic Hierarchy Process: Planning, Priority Setting, Resource Allocation"
  publisher: "McGraw-Hill"
  year: 1980

lahdelma2001:
  type: article
  author: ["Lahdelma, Risto", "Salminen, Pekka"]
  title: "SMAA-2: stochastic multicriteria acceptability analysis for group decision making"
  journal: "Operations Research"
  year: 2001
  volume: 49
  number: 3
  pages: "444-454"
  doi: "10.1287/opre.49.3.444.11220"
yu2000:
  type: article
  author: ["Yu, P. L. H."]
  title: "Bayesian analysis of order-statistics models for ranking data"
  journal: "Psychometrika"
  year: 2000
  volume: 65
  number: 3
  pages: "281-299"

gelman2013:
  type: book
  author: ["Gelman, A.", "Carlin, J. B.", "Stern, H. S.", "Dunson, D. B.", "Vehtari, A.", "Rubin, D. B."]
  title: "Bayesian Data Analysis"
  publisher: "Chapman and Hall/CRC"
  note: "Third edition"
  year: 2013
hesterberg2015:
  type: article
  author: ["Hesterberg, Tim C."]
  title: "What teachers should know about the bootstrap: resampling in the undergraduate statistics curriculum"
  journal: "The American Statistician"
  year: 2015
  volume: 69
  number: 4
  pages: "371-386"
  doi: "10.1080/00031305.2015.1089789"
friedman1937:
  type: article
  author: ["Friedman, M."]
  title: "The use of ranks to avoid the assumption of normality implicit in the analysis of variance"
  journal: "Journal of the American Statistical Association"
  year: 1937
  volume: 32
  number: 200
  pages: "675-701"
  doi: "10.1080/01621459.1937.10503522"

iman1980:
  type: article
  author: ["Iman, R. L.", "Davenport, J. M."]
  title: "Approximations of the critical region of the Friedman statistic"
  journal: "Communications in Statistics - Theory and Methods"
  year: 1980
  volume: 9
  number: 6
  pages: "571-595"
  doi: "10.1080/03610928008827904"

nemenyi1963:
  type: phdthesis
  author: ["Nemenyi, Peter B."]
  title: "Distribution-free multiple comparisons"
  school: "Princeton University"
  year: 1963

demsar2006:
  type: article
  author: ["Demšar, Janez"]
  title: "Statistical comparisons of classifiers over multiple data sets"
  journal: "Journal of Machine Learning Research"
  year: 2006
  volume: 7
  pages: "1-30"

skillings1981:
  type: article
  author: ["Skillings, J. H.", "Mack, G. A."]
  title: "On the use of a Friedman-type statistic in balanced and unbalanced block designs"
  journal: "Technometrics"
  year: 1981
  volume: 23
  number: 2
  pages: "171-177"
  doi: "10.1080/00401706.1981.10486261"

conover1999:
  type: book
  author: ["Conover, W. J."]
  title: "Practical Nonparametric Statistics (3rd ed.)"
  publisher: "Wiley"
  year: 1999

eisinga2017:
  type: article
  author: ["Eisinga, R.", "Heskes, T.", "Pelzer, B.", "Te Grotenhuis, M."]
  title: "Exact p-values for pairwise comparison of Friedman rank sums, with application to comparing classifiers"
  journal: "BMC Bioinformatics"
  year: 2017
  volume: 18
  pages: "68"
  doi: "10.1186/s12859-017-1486-2"

wilcoxon1945:
  type: article
  author: ["Wilcoxon, Frank"]
  title: "Individual comparisons by ranking methods"
  journal: "Biometrics Bulletin"
  year: 1945
  volume: 1
  number: 6
  pages: "80-83"
  doi: "10.2307/3001968"

mann1947:
  type: article
  author: ["Mann, H. B.", "Whitney, D. R."]
  title: "On a test of whether one of two random variables is stochastically larger than the other"
  journal: "The Annals of Mathematical Statistics"
  year: 1947
  volume: 18
  number: 1
  pages: "50-60"
  doi: "10.1214/aoms/1177730491"

dunn1961:
  type: article
  author: ["Dunn, O. J."]
  title: "Multiple comparisons among means"
  journal: "Journal of the American Statistical Association"
  year: 1961
  volume: 56
  number: 293
  pages: "52-64"
  doi: "10.1080/01621459.1961.10482090"

holm1979:
  type: article
  author: ["Holm, S."]
  title: "A simple sequentially rejective multiple test procedure"
  journal: "Scandinavian Journal of Statistics"
  year: 1979
  volume: 6
  number: 2
  pages: "65-70"

hochberg1988:
  type: article
  author: ["Hochberg, Yosef"]
  title: "A sharper Bonferroni procedure for multiple tests of significance"
  journal: "Biometrika"
  year: 1988
  volume: 75
  number: 4
  pages: "800-802"
  doi: "10.1093/biomet/75.4.800"

hommel1988:
  type: article
  author: ["Hommel, Gerhard"]
  title: "A stagewise rejective multiple test procedure based on a modified Bonferroni test"
  journal: "Biometrika"
  year: 1988
  volume: 75
  number: 2
  pages: "383-386"
  doi: "10.1093/biomet/75.2.383"

benjamini1995:
  type: article
  author: ["Benjamini, Yoav", "Hochberg, Yosef"]
  title: "Controlling the false discovery rate: a practical and powerful approach to multiple testing"
  journal: "Journal of the Royal Statistical Society, Series B"
  year: 1995
  volume: 57
  number: 1
  pages: "289-300"
  doi: "10.1111/j.2517-6161.1995.tb02031.x"

phipson2010:
  type: article
  author: ["Phipson, Belinda", "Smyth, Gordon K."]
  title: "Permutation p-values should never be zero: calculating exact p-values when permutations are randomly drawn"
  journal: "Statistical Applications in Genetics and Molecular Biology"
  year: 2010
  volume: 9
  number: 1
  pages: "39"
  doi: "10.2202/1544-6115.1585"


spearman1904:
  type: article
  author: ["Spearman, Charles"]
  title: "The proof and measurement of association between two things"
  journal: "The American Journal of Psychology"
  year: 1904
  volume: 15
  number: 1
  pages: "72-101"
  doi: "10.2307/1412159"

best1975:
  type: article
  author: ["Best, D. J.", "Roberts, D. E."]
  title: "Algorithm AS 89: the upper tail probabilities of Spearman's rho"
  journal: "Journal of the Royal Statistical Society, Series C (Applied Statistics)"
  year: 1975
  volume: 24
  number: 3
  pages: "377-379"
  doi: "10.2307/2347111"

kendall1939:
  type: article
  author: ["Kendall, M. G.", "Babington Smith, B."]
  title: "The problem of m rankings"
  journal: "The Annals of Mathematical Statistics"
  year: 1939
  volume: 10
  number: 3
  pages: "275-287"
  doi: "10.1214/aoms/1177732186"

bradley1952:
  type: article
  author: ["Bradley, R. A.", "Terry, M. E."]
  title: "Rank analysis of incomplete block designs: I. The method of paired comparisons"
  journal: "Biometrika"
  year: 1952
  volume: 39
  number: "3/4"
  pages: "324-345"
  doi: "10.2307/2334029"


pratt1959:
  type: article
  author: ["Pratt, J. W."]
  title: "Remarks on zeros and ties in the Wilcoxon signed rank procedures"
  journal: "Journal of the American Statistical Association"
  year: 1959
  volume: 54
  pages: "655-667"
  doi: "10.1080/01621459.1959.10501526"

hodges1963:
  type: article
  author: ["Hodges, J. L.", "Lehmann, E. L."]
  title: "Estimates of location based on rank tests"
  journal: "The Annals of Mathematical Statistics"
  year: 1963
  volume: 34
  number: 2
  pages: "598-611"
  doi: "10.1214/aoms/1177704172"

dixon1946:
  type: article
  author: ["Dixon, W. J.", "Mood, A. M."]
  title: "The statistical sign test"
  journal: "Journal of the American Statistical Association"
  year: 1946
  volume: 41
  number: 236
  pages: "557-566"
  doi: "10.1080/01621459.1946.10501898"

benjamini2001:
  type: article
  author: ["Benjamini, Y.", "Yekutieli, D."]
  title: "The control of the false discovery rate in multiple testing under dependency"
  journal: "The Annals of Statistics"
  year: 2001
  volume: 29
  pages: "1165-1188"
  doi: "10.1214/aos/1013699998"

quade1979:
  type: article
  author: ["Quade, D."]
  title: "Using weighted rankings in the analysis of complete blocks with additive block effects"
  journal: "Journal of the American Statistical Association"
  year: 1979
  volume: 74
  pages: "680-683"

page1963:
  type: article
  author: ["Page, E. B."]
  title: "Ordered hypotheses for multiple treatments: a significance test for linear ranks"
  journal: "Journal of the American Statistical Association"
  year: 1963
  volume: 58
  number: 301
  pages: "216-230"

kendall1945:
  type: article
  author: ["Kendall, M. G."]
  title: "The treatment of ties in ranking problems"
  journal: "Biometrika"
  year: 1945
  volume: 33
  number: 3
  pages: "239-251"

bonett2000:
  type: article
  author: ["Bonett, D. G.", "Wright, T. A."]
  title: "Sample size requirements for estimating Pearson, Kendall and Spearman correlations"
  journal: "Psychometrika"
  year: 2000
  volume: 65
  number: 1
  pages: "23-28"
  doi: "10.1007/BF02294183"
westfall1993:
  type: book
  author: ["Westfall, P. H.", "Young, S. S."]
  title: "Resampling-Based Multiple Testing: Examples and Methods for p-Value Adjustment"
  publisher: "Wiley"
  year: 1993
mcnemar1947:
  type: article
  author: ["McNemar, Q."]
  title: "Note on the sampling error of the difference between correlated proportions or percentages"
  journal: "Psychometrika"
  year: 1947
  volume: 12
  number: 2
  pages: "153-157"
  doi: "10.1007/BF02295996"
niessl2022:
  type: article
  author: ["Nießl, C.", "Herrmann, M.", "Wiedemann, C.", "Casalicchio, G.", "Boulesteix, A.-L."]
  title: "Over-optimism in benchmark studies and the multiplicity of design and analysis options when interpreting their results"
  journal: "WIREs Data Mining and Knowledge Discovery"
  year: 2022
  volume: 12
  number: 2
  pages: "e1441"
  doi: "10.1002/widm.1441"
