"""The paragraph that states how groups were compared."""

from loquela.problems import counted
from loquela.report.prose import joined, paragraph
from loquela.stats.corrections import CORRECTIONS
from loquela.stats.groups.findings import Findings
from loquela.stats.groups.protocol import ALPHA
from loquela.stats.groups.unequal import OF_A_PAIR, OVERALL
from loquela.version import __version__

_TEST = "test"


def _tests(findings: Findings) -> str:
    protocol = findings.protocol
    used = (findings.comparisons if protocol.pairs else findings.tests)["test"].replace("dunn", "kruskal")
    many, tukey = len(findings.groups) > 2 and not protocol.pairs, protocol.posthoc == "tukey"
    plain = f" with {'Tukey' if tukey else 'Bonferroni'} post hoc tests" * many
    named = {
        "anova": f"one-way ANOVA{plain}",
        "ancova": f"analysis of covariance{plain}",
        "welch": ("the Welch-James test (Johansen 1980)" if protocol.adjust else "Welch's ANOVA")
        + f" with {'Games-Howell' if tukey else 'Bonferroni'} post hoc tests" * many,
        "kruskal": "the Kruskal-Wallis test" + " with Dunn's post hoc tests (Bonferroni)" * many,
        "welch_ranks": "Welch's ANOVA of the ranks" + " with Bonferroni post hoc tests" * many,
        "permutation": "a Monte Carlo test" + ", and each pair with Bonferroni's correction" * many,
    }
    counts = {text: count for name, text in named.items() if (count := int((used == name).sum()))}
    if protocol.test != "auto":
        return f"Each measure was tested by {joined(counts)}."
    return paragraph(
        f"We used {joined(f'{text} ({counted(count, _TEST)})' for text, count in counts.items())}.",
        not protocol.adjust and f"Ranks were used where the Shapiro-Wilk test of the residuals had p < {ALPHA}.",
        f"Welch's form was used where the pooled variance understated that of the differences by over {OVERALL - 1:.0%}"
        + f" ({OF_A_PAIR - 1:.0%} for any one pair)" * many
        + f", or{', ranks aside,' * (not protocol.adjust)} where Levene's test about the medians had p < {ALPHA}.",
    )


def methods(
    findings: Findings, *, rows: int, pool: str = "mean", matched: bool = False, identified: bool = True
) -> str:
    """`rows` is how many rows of the table the participants had."""
    protocol, people, clustering = findings.protocol, len(findings.people), findings.clustering
    sizes = findings.group.value_counts()
    measures = counted(findings.comparisons["measure"].nunique(), "measure")
    merged = [f"{name} is {joined(members)} together" for name, members in protocol.merged.items()]
    corrected = f"P-values were adjusted by {CORRECTIONS[protocol.correction]}"
    primary, count = int(findings.comparisons["measure"].isin(protocol.primary).sum()), len(findings.comparisons)
    split = (
        f"the {primary:,} pairwise tests of measures chosen in advance, separately over the other {count - primary:,}"
    )
    corrected += f" over {split if 0 < primary < count else f'all {count:,} pairwise tests'}"
    corrected += f", and likewise over the {len(findings.tests):,} overall tests" * (len(findings.groups) > 2)
    return paragraph(
        f"We compared {joined(f'{name} (n = {sizes[name]})' for name in findings.groups)}"
        f"{' of a matched cohort' * matched} on {measures} with Loquela {__version__}.",
        rows > people and f"Each participant gave one value, the {pool} of their rows ({rows:,} in all).",
        not identified and "Each row of the table was taken to be another person.",
        protocol.pairs and f"The planned pairs, each tested alone, were {joined(map(' vs '.join, protocol.pairs))}.",
        merged and f"{'; '.join(merged)}.",
        protocol.adjust
        and f"Tests and differences were adjusted for {joined(protocol.adjust)},"
        " linearly and with the same slopes in all groups.",
        _tests(findings),
        "A participant with no value for a measure was left out of that measure only."
        if findings.descriptives["missing"].any()
        else "",
        "P-values are two-sided, and were not corrected for the number of measures."
        if protocol.correction == "none"
        else f"{corrected}; all are two-sided.",
        "Effect sizes are Cohen's d with the pooled SD"
        + f", with 95% expanded percentile intervals from {protocol.bootstraps:,} bootstrap samples of participants"
        * bool(protocol.bootstraps)
        + ".",
        protocol.permutations
        and f"Monte Carlo tests of Welch's F permuted {'the residuals of ' * bool(protocol.adjust)}whole participants"
        f"{' (Still and White 1981)' * bool(protocol.adjust)} {protocol.permutations:,} times.",
        len(findings.families)
        and f"Families of measures were tested jointly {'by the same permutations and ' * bool(protocol.permutations)}"
        "by 50-50 MANOVA of the standardised measures (Langsrud 2002)"
        + ", with the groups weighted by their variances where the smaller ones varied more"
        * bool(findings.families["weighted"].any())
        + ".",
        len(findings.correlations)
        and f"Associations with {joined(protocol.scores)} are Spearman's correlations over all participants.",
        clustering
        and f"Subgroups of {protocol.subgroups} were sought by Ward's clustering of"
        f" {counted(clustering.components, 'principal component')} of {counted(len(findings.clustered), 'measure')},"
        " choosing their number by the silhouette. Their stability is the mean Jaccard similarity over bootstrap"
        " samples (Hennig 2007), and the silhouette was tested against one normal cloud.",
    )
