# frozen_string_literal: true

require "fileutils"
require "tensorflow"
require "tmpdir"

# Runs the statements that Claims found, and warns of each false claim and each unclaimed error.
module ClaimChecker
  MODELS = File.expand_path("../fixtures/models", __dir__)

  module_function

  # In a fresh binding and a temporary folder, which has the fixtures as models/ if they are named.
  def run(file, statements)
    Dir.mktmpdir do |folder|
      needs_models = statements.any? { |source, *| source.include?("models") }
      FileUtils.cp_r(MODELS, "#{folder}/models") if needs_models
      write_pretrained("#{folder}/pretrained") if statements.any? { |source, *| source.include?('"pretrained/') }
      Dir.chdir(folder) { evaluate(file, statements) }
    end
  end

  # Tiny stand-ins for the public models, which the examples of Tf::Pretrained name as folders.
  def write_pretrained(folder)
    require_relative "tiny_photo_models"
    require_relative "tiny_text_model"
    encoder = TinyTextModel.write("#{folder}/encoder")
    Tf::Pretrained.load(encoder, labels: %w[NEGATIVE POSITIVE]).save("#{folder}/sentiment")
    Tf::Pretrained.load(encoder, labels: %w[match]).save("#{folder}/ranker")
    TinyPhotoModels.write("#{folder}/photos", "bottleneck")
    File.binwrite("#{folder}/photo.png", Tf::Image.encode_png(TinyPhotoModels.pixels(20, 20)).value)
  end

  def evaluate(file, statements)
    scope = TOPLEVEL_BINDING.dup
    statements.each do |source, line, kind, claim|
      problem = check(kind, claim) { scope.eval(source, file, line) }
      warn "#{file}:#{line}: #{problem}" if problem
    rescue StandardError, ScriptError => e
      warn "#{file}:#{line}: raised #{e.class}: #{e.message}"
      break
    end
  end

  def check(kind, claim)
    result = yield
    return "raised nothing, not #{claim}" if kind == "raises"
    return if kind.nil? || same?(TOPLEVEL_BINDING.eval(claim), plain(result))

    "gave #{plain(result).inspect}, not #{claim}"
  rescue StandardError => e
    raise unless kind == "raises" && e.is_a?(Object.const_get(claim))
  end

  def plain(result)
    case result
    when Tf::Tensor, Tf::Variable then result.value
    when Array then result.map { plain(_1) }
    when Hash then result.transform_values { plain(_1) }
    else result
    end
  end

  def same?(want, have)
    case [want, have]
    in [Float, Float] | [Complex, Complex] then want == have || (want - have).abs <= 1e-4 * (1 + want.abs)
    in [Array, Array] then want.size == have.size && want.zip(have).all? { |pair| same?(*pair) }
    in [Hash, Hash] then want.size == have.size && want.all? { |key, item| have.key?(key) && same?(item, have[key]) }
    else want.eql?(have)
    end
  end
end
