# frozen_string_literal: true

require "test_helper"

class RailsTest < Minitest::Test
  def test_nothing_of_rails_loads_without_it
    assert_empty in_child("$LOADED_FEATURES.grep(/active_support|tensorflow.rails/)")
  end

  def test_the_example_app_scores_records_in_a_job
    needs "rails", "active_job"
    output, errors, = run_command(RbConfig.ruby, "-I#{ROOT}/lib", "#{ROOT}/examples/rails_scoring.rb", MODELS)

    assert_match(/churn took .* ms\ncustomer 1: risk 0.5\ncustomer 2: risk 0.9/, output, errors)
  end

  def test_settings_from_an_initializer_and_the_cache
    needs "rails"
    Dir.mktmpdir do |root|
      FileUtils.mkdir_p(["#{root}/config/initializers", "#{root}/ml_models"])
      FileUtils.cp("#{MODELS}/frozen.pb", "#{root}/ml_models")
      File.write("#{root}/config/initializers/tensorflow.rb", "Rails.configuration.tensorflow.preload = true")
      registry, json = in_child(<<~RUBY, before: 'require "rails"', chdir: root)
        App = Class.new(Rails::Application) { config.eager_load = false }.tap(&:initialize!)
        registry = Tf.models.inspect
        Rails.cache.write("key", Tf.models[:frozen].predict([[1] * 4]))
        [registry, Rails.cache.read("key").to_json]
      RUBY

      assert_match(/ml_models" loaded=\["frozen"\]/, registry)
      assert_equal '{"y":[[10.0]]}', json
    end
  end
end
