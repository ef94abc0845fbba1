- rule:
    name: S001
    message: The line is longer than 100 columns.
    flags: re.MULTILINE
    patterns: ["^.{101,}$"]
- rule:
    name: S002
    message: Templates do no arithmetic.
    patterns: ['\{[{%][^}"'']* [-+*/] ']
