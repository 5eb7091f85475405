AllCops:
  TargetRubyVersion: 3.1
  NewCops: enable
  SuggestExtensions: false
  Exclude: [ext/tensorflow/target/**/*, vendor/**/*, pkg/**/*]

Layout/SpaceInsideHashLiteralBraces:
  EnforcedStyle: no_space
Style/StringLiterals:
  EnforcedStyle: double_quotes
Style/StringLiteralsInInterpolation:
  EnforcedStyle: double_quotes

# Names, parameters and their number follow Python's API and the usual notation of mathematics.
Naming/MethodParameterName:
  Enabled: false
Naming/VariableNumber:
  Enabled: false
Naming/PredicateName:
  Enabled: false
Naming/AccessorMethodName:
  Enabled: false
Metrics/ParameterLists:
  Enabled: false

# Each tensor operator counts as a branch, so one formula would exceed the defaults.
Metrics/AbcSize:
  Max: 45
Metrics/CyclomaticComplexity:
  Max: 12
Metrics/PerceivedComplexity:
  Max: 12
Metrics/MethodLength:
  Max: 15
  CountAsOne: [heredoc, array, hash]
Metrics/ClassLength:
  Max: 150
Metrics/ModuleLength:
  Max: 150
Metrics/BlockLength:
  Max: 40

# On a tensor, `x > 0` is not `x.positive?`, `x + "a"` is not interpolation, and `x.sum` is not `reduce(:+)`.
Style/NumericPredicate:
  Enabled: false
Style/StringConcatenation:
  Enabled: false

Style/Documentation:
  Exclude: [test/**/*]
