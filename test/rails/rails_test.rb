# frozen_string_literal: true

require "test_helper"

class RailsTest < Minitest::Test
  parallelize_me!

  def test_nothing_of_rails_loads_without_it
    assert_equal %w[rails_support rails_support/active_support_hooks].map { "#{ROOT}/lib/tensorflow/#{_1}.rb" },
                 in_child("$LOADED_FEATURES.grep(/active_support|tensorflow.rails/)")
  end

  def test_active_supports_questions_go_by_the_values
    needs "active_support"

    assert_equal [false, false, [1, 0], [2], true], in_child(<<~RUBY)
      require "active_support"
      require "active_support/core_ext/enumerable"
      numbers = Tf.constant([1, 2, 3])
      [numbers.many? { _1 > 2 }, numbers.each.many? { _1 > 2 }, numbers.index_by { _1 % 2 }.keys,
       numbers.without(1, 3).map(&:value), numbers.exclude?(4)]
    RUBY
  end

  def test_settings_from_an_initializer_and_the_cache
    needs "rails"
    registry, json = in_app("Rails.configuration.tensorflow.preload = true", <<~RUBY)
      registry = Tf.models.inspect
      Rails.cache.write("key", Tf.models[:frozen].predict([[1] * 4]))
      [registry, Rails.cache.read("key").to_json]
    RUBY

    assert_match(/ml_models" loaded=\["frozen"\]/, registry)
    assert_equal '{"y":[[10.0]]}', json
  end

  def test_settings_take_effect_within_the_initializer_that_makes_them
    needs "rails"
    folder, threads = in_app(<<~INITIALIZER, "[$folder, Tf.const_get(:Dispatch)::Runtime.threads]")
      Rails.configuration.tensorflow.threads = 2
      Rails.configuration.tensorflow.models_path = "#{MODELS}"
      $folder = Tf.models[:frozen] && Tf.models.folder
    INITIALIZER

    assert_equal [MODELS, 2], [folder, threads]
  end

  def test_optimize_is_a_setting
    needs "rails"
    inspected = in_app("Rails.configuration.tensorflow.optimize = {frozen: true}", "Tf.models[:frozen].inspect")

    assert_match(/stays on TensorFlow/, inspected)
  end

  def test_the_order_of_initializers_is_as_without_the_gem
    needs "rails", "active_job"
    without, with = ["", 'require "tensorflow"'].map do |requirement|
      output, errors, = Dir.mktmpdir { |root| run_ruby(<<~RUBY, chdir: root) }
        require "rails"
        require "active_job/railtie"
        #{requirement}
        class LaterGem < Rails::Railtie; initializer("later_gem") {}; end
        class LaterEngine < Rails::Engine; initializer("later_engine") {}; end
        class App < Rails::Application; end
        puts App.instance.initializers.tsort.map { "\#{_1.context_class} \#{_1.name}" }
      RUBY
      assert_includes output, "later_gem", errors
      output.lines
    end

    assert_equal without, with.grep_v(/TensorFlow/)
    assert_operator with.index { _1.include?("TensorFlow") }, :<, with.index("App load_config_initializers\n")
  end

  def test_an_apps_serializers_stay_when_active_job_loads_before_they_are_listed
    needs "rails", "active_job"
    script = <<~RUBY
      arguments = ActiveJob::Arguments.serialize([Money.new(5), Tf.constant(7)])
      money, tensor = ActiveJob::Arguments.deserialize(arguments)
      [money.cents, tensor.value]
    RUBY

    assert_equal [5, 7], in_app(<<~INITIALIZER, script, before: 'require "active_job/railtie"')
      ActiveJob::Base.name
      Money = Struct.new(:cents)
      class MoneySerializer < ActiveJob::Serializers::ObjectSerializer
        def klass = Money
        def serialize(money) = super("cents" => money.cents)
        def deserialize(payload) = Money.new(payload["cents"])
      end
      Rails.configuration.active_job.custom_serializers << MoneySerializer
    INITIALIZER
  end

  private

  # Boots an app with this one file in config/initializers, and then runs the script.
  def in_app(initializer, script, before: "")
    Dir.mktmpdir do |root|
      FileUtils.mkdir_p(["#{root}/config/initializers", "#{root}/ml_models"])
      FileUtils.cp("#{MODELS}/frozen.pb", "#{root}/ml_models")
      File.write("#{root}/config/initializers/own.rb", initializer)
      in_child(<<~RUBY, before: %(require "rails"; #{before}), chdir: root)
        App = Class.new(Rails::Application) { config.eager_load = false }
        App.initialize!
        #{script}
      RUBY
    end
  end
end
