inherit_from: ../.rubocop.yml

# A longer line usually does several things. Tests hold tables of cases, and keep the default.
Layout/LineLength:
  Max: 100
