# frozen_string_literal: true

desc "Write the API reference to doc/index.html (needs the yard gem)"
task :doc do
  rm_rf "doc"
  ruby Gem.bin_path("yard", "yard"), "doc"
end
