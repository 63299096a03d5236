# The site that `pawl demo` improves. It has ordinary faults: heavy images, a chain of
# stylesheet imports, and unminified scripts that block the first paint.

# A candidate that changes any other file is discarded unmeasured.
scope:
  allow: ["site/**"]

# Lighthouse judges each candidate, on an emulated phone. There is no build: the folder is served as it is.
fitness:
  lighthouse:
    serve: site
    pages: ["/"]

# `recipes` needs no model or key. For a coding agent, add one such as `main: { kind: codex }`
# and name it as the builder.
agents:
  recipes: { kind: recipes }
roles:
  builder: [recipes]
