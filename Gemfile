# frozen_string_literal: true

# The gem itself depends on no other. There is no `source`, so these resolve against the installed
# gems; `bin/setup --lint` gets them from the system's packages.
gemspec

group :development do
  gem "rake"
  gem "rbs"
  gem "rubocop"
  gem "yard"
end

group :test do
  gem "minitest"
end

# The tests that need one of these are skipped without it.
group :integration, optional: true do
  gem "activejob"
  gem "activerecord"
  gem "google-protobuf"
  gem "puma"
  gem "railties"
  gem "ruby-vips"
  gem "sidekiq"
  gem "sqlite3"
end
