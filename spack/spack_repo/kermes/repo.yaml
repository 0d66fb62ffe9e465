repo:
  namespace: kermes
  api: v2.0
