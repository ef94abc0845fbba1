static_templates:
  - 404.html
