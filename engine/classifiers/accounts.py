"""What is known of each published subtype."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Account:
    nickname: str
    text: str
    markers: tuple[str, ...] = ()
    """Genes well known to be high in it."""
    share: float | None = None
    """Its share of tumours in the defining paper."""


CMS_MIXED_SHARE = 0.13

ACCOUNTS = {
    "CMS1": Account(
        "MSI immune",
        "Microsatellite-unstable and hypermutated, often BRAF-mutant and right-sided, with many immune cells. "
        "Survival after a relapse is poor.",
        ("CXCL9", "CXCL10", "GZMA", "GNLY", "IDO1", "GBP1"),
        0.14,
    ),
    "CMS2": Account(
        "canonical",
        "Epithelial and chromosomally unstable, with strong WNT and MYC signalling. Mostly left-sided. "
        "Survival after a relapse is the longest.",
        ("AXIN2", "ASCL2", "CDX2", "EREG", "RNF43", "SATB2"),
        0.37,
    ),
    "CMS3": Account(
        "metabolic",
        "Epithelial, with altered metabolism and goblet-cell genes. Often KRAS-mutant, with few copy-number changes.",
        ("REG4", "MUC2", "SPINK4", "FCGBP", "CLCA1", "AGR2"),
        0.13,
    ),
    "CMS4": Account(
        "mesenchymal",
        "Rich in stroma, with TGF-beta signalling and new vessels. Often found at a later stage; "
        "relapse-free and overall survival are the worst.",
        ("THBS2", "SFRP2", "TAGLN", "GAS1", "COL8A1", "MGP"),
        0.23,
    ),
    "CRISA": Account("secretory", "Mucinous and glycolytic; often MSI or KRAS-mutant."),
    "CRISB": Account("invasive", "TGF-beta signalling and mesenchymal traits in the cancer cells; poor outlook."),
    "CRISC": Account("EGFR-driven", "High EGFR signalling; the most sensitive to EGFR inhibitors."),
    "CRISD": Account("stem-like", "WNT-active, with high IGF2."),
    "CRISE": Account("Paneth-like", "WNT-active, with Paneth-cell genes; often TP53-mutant."),
    "MSI": Account("unstable", "Expression typical of microsatellite instability. It does not replace an MSI test."),
    "MSS": Account("stable", "Expression typical of microsatellite-stable tumours."),
    "IMR": Account(
        "immunoreactive",
        "Many T cells and their chemokines. The best outlook of the four.",
        ("CXCL9", "CXCL10", "CXCL11", "CXCL13"),
    ),
    "DIF": Account("differentiated", "Secretory, with the markers of mature tubal epithelium.", ("MUC16", "SLPI")),
    "PRO": Account(
        "proliferative",
        "High in developmental genes, with few immune cells. A poor outlook.",
        ("HMGA2", "SOX11", "SALL2"),
    ),
    "MES": Account(
        "mesenchymal",
        "Rich in reactive stroma. The worst outlook of the four.",
        ("FAP", "POSTN", "COL11A1", "THBS2"),
    ),
}
