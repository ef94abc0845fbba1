"""What to write on unmodified Karpenter, worked out from the types that a rule matched."""

from collections.abc import Mapping, Sequence

from skuref.core import keys
from skuref.core.instance_type import Workaround
from skuref.corrections.rules import Rule
from skuref.documents.yaml_text import requirements_yaml, scalar


def workaround_for(
    rule: Rule, fired: Sequence[str], families: Mapping[str, str], key: str
) -> Workaround:
    """`families` gives the family of each of the cloud's types, and `key` the label that has it."""
    if not fired or not (rule.select or rule.overlay):
        return Workaround(rule.advice)
    touched = {families[name] for name in fired}
    whole = sum(family in touched for family in families.values()) == len(fired)
    if rule.select == "names" or not whole:
        key, values = keys.INSTANCE_TYPE, sorted(fired)
    else:
        values = sorted(touched)
    if not rule.overlay:
        operator = "NotIn" if rule.select == "exclude" else "In"
        return Workaround(rule.advice, requirements_yaml([(key, operator, values)]))
    capacity = (f"    {scalar(name)}: {scalar(amount)}\n" for name, amount in rule.overlay.items())
    return Workaround(
        rule.advice,
        "apiVersion: karpenter.sh/v1alpha1\nkind: NodeOverlay\n"
        f"metadata:\n  name: {scalar(rule.id)}\nspec:\n"
        f"{requirements_yaml([(key, 'In', values)], indent='  ')}"
        f"  capacity:\n{''.join(capacity)}",
    )
