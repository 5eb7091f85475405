# frozen_string_literal: true

require "test_helper"

# Each documented setting works. `rake test:settings` runs the whole suite under each.
class SettingsTest < Minitest::Test
  parallelize_me!

  WORK = <<~RUBY.freeze
    x = Tf.fill([512, 784], 0.5)
    image = Tf.ones([1, 8, 8, 3], dtype: :float)
    model = Tf.load_model("#{MODELS}/frozen.pb")
    results = Array.new(4) do
      [Tf.matmul(x, x, transpose_b: true)[0, 0], Tf::NN.conv2d(image, Tf.ones([3, 3, 3, 2], dtype: :float), 1, "VALID").max,
       model.predict([[1] * 4]).values.first.sum].map(&:value)
    end
    print results.uniq
  RUBY

  [nil, 1, 3].product([false, true]).each do |threads, onednn|
    define_method(:"test_threads_#{threads.inspect}_onednn_#{onednn}") do
      configure = "require 'tensorflow'; Tf.configure(threads: #{threads.inspect}, onednn: #{onednn})\n"
      output, errors, status = run_ruby(configure + WORK, keep_logs: true)

      assert_predicate status, :success?, errors[0, 2000]
      assert_equal "[[196.0, 27.0, 10.0]]", output
      assert_equal onednn && threads == 1, errors.include?("oneDNN stays off") if threads
    end
  end
end
