"""What to write on stock Karpenter, worked out from the types that a rule matched."""

from collections.abc import Mapping, Sequence

from skuref import keys
from skuref.corrections.rules import Rule
from skuref.documents.yaml_text import requirements_yaml, scalar
from skuref.model import Stock


def stock_for(rule: Rule, fired: Sequence[str], families: Mapping[str, str], key: str) -> Stock:
    """`families` gives the family of each of the cloud's types, and `key` the label that has it."""
    if not fired or not (rule.select or rule.overlay):
        return Stock(rule.advice)
    touched = {families[name] for name in fired}
    whole = sum(family in touched for family in families.values()) == len(fired)
    if rule.select == "names" or not whole:
        key, values = keys.INSTANCE_TYPE, sorted(fired)
    else:
        values = sorted(touched)
    if not rule.overlay:
        operator = "NotIn" if rule.select == "exclude" else "In"
        return Stock(rule.advice, requirements_yaml([(key, operator, values)]))
    capacity = (f"    {scalar(name)}: {scalar(amount)}\n" for name, amount in rule.overlay.items())
    return Stock(
        rule.advice,
        "apiVersion: karpenter.sh/v1alpha1\nkind: NodeOverlay\n"
        f"metadata:\n  name: {scalar(rule.id)}\nspec:\n"
        f"{requirements_yaml([(key, 'In', values)], indent='  ')}"
        f"  capacity:\n{''.join(capacity)}",
    )
