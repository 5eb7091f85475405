# frozen_string_literal: true

# Runs a check of public models with `optimize: true` on each `Tf.load_model`, and lists what converted:
#
#   ruby -Ilib -r ./test/reference/optimized CHECK...

require "tensorflow"

module OptimizeAll
  def load_model(path, **options)
    super(path, **options, optimize: true).tap do |model|
      converted = model.signatures.keys.select { |signature| model.optimized?(signature:) }
      puts "#{model.path}: #{converted.empty? ? "nothing" : converted.join(", ")} converted"
    end
  end
end

Tf.singleton_class.prepend(OptimizeAll)
