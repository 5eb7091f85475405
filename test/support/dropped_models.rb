# frozen_string_literal: true

# A worker that builds, trains and drops one small model after another, with default options.
module DroppedModels
  # After a warm-up of a quarter as many, in which the allocators find their level.
  def assert_level_after_dropped_models(count)
    linux_only
    megabytes, maps, threads = in_child(<<~RUBY, deadline: 900)
      layers = Tf::Keras::Layers
      x, y = Tf::Random.normal([40, 4]), Tf::Random.normal([40, 2])
      levels = [#{count / 4}, #{count}].map do |count|
        count.times do |index|
          model = Tf::Keras::Sequential.new([layers::Dense.new(8 + (index % 50), activation: :relu), layers::Dense.new(2)])
          model.compile(optimizer: :adam, loss: :mse).fit(x, y, epochs: 2, verbose: 0)
        end
        GC.start
        [resident_mb, File.foreach("/proc/self/maps").count, status_field("Threads")]
      end
      levels.transpose.map { |before, after| after - before }
    RUBY
    assert_operator megabytes, :<, 25, "megabytes of growth"
    assert_operator maps, :<, 100, "new memory maps"
    assert_operator threads, :<=, 1, "new threads"
  end
end
