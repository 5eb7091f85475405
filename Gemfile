# frozen_string_literal: true

# Resolves against installed gems; bin/setup gets them from the system's packages.
gemspec

gem "minitest"
gem "rake"
gem "rbs"
gem "rubocop"
