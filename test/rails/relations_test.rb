# frozen_string_literal: true

require "test_helper"

# Relations as records, on a real SQLite database.
class RelationsTest < Minitest::Test
  parallelize_me!

  SCHEMA = <<~RUBY
    ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
    ActiveRecord::Base.connection.create_table(:users) do |table|
      table.decimal :spend
      table.integer :visits, :plan, :parent_id
      table.boolean :churned
      table.datetime :seen_at
    end
    class User < ActiveRecord::Base
      plans = {free: 0, pro: 1}
      ActiveRecord::VERSION::MAJOR < 7 ? enum(plan: plans) : enum(:plan, plans)
      has_many :children, class_name: "User", foreign_key: :parent_id
    end
    User.connection.execute(<<~SQL)
      WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1100)
      INSERT INTO users SELECT n, nullif(n % 9, 0), n * 7 % 1100, n % 2, n % 3 + 1, 1 - n % 2, '2020-01-02' FROM numbers
    SQL
  RUBY

  def setup = needs("active_record", "sqlite3")

  def test_a_relation_gives_its_own_rows_a_page_at_a_time
    wrong, shuffled, largest, cached = with_database(<<~RUBY)
      space = Tf::Keras::FeatureSpace.new(visits: :float).adapt([{visits: 0}])
      read = ->(rows) { space.call(Tf::Data::Dataset.from_records(rows)).value.flatten }
      paged = [User.all, User.limit(1050), User.offset(7), User.order(visits: :desc).limit(1050).offset(3),
               User.select(:visits), User.select("visits, plan").order(:visits), User.joins(:children).order(:id)]
      whole = [User.select("visits * 2 AS visits").limit(5), User.group(:plan).select("max(visits) AS visits")]
      wrong = (paged + whole).reject { |rows| read.call(rows) == rows.clone.map(&:visits) }.map(&:to_sql)
      sizes = []
      ActiveSupport::Notifications.subscribe("instantiation.active_record") { |*, event| sizes << event[:record_count] }
      cached = User.cache { paged.each(&read) && User.connection.query_cache.size }
      [wrong, read.call(User.order(Arel.sql("RANDOM()"))).uniq.size, sizes.max, cached]
    RUBY

    assert_equal [[], 1100, 1000, 0], [wrong, shuffled, largest, cached]
  end

  def test_from_a_table_to_a_served_model
    features, accuracy, labels, events, refusal, first = with_database(<<~RUBY)
      Tf::Keras::Utils.set_random_seed(1)
      space = Tf::Keras::FeatureSpace.infer(User, label: :churned).adapt(User.all)
      model = Tf::Keras::Sequential.new([space, Tf::Keras::Layers::Dense.new(1, activation: :sigmoid)])
      model.compile(optimizer: Tf::Keras::Optimizers::Adam.new(0.2), loss: :binary_crossentropy, metrics: [:accuracy])
      history = model.fit(User.all, :churned, validation_split: 0.1, verbose: 0)
      served = Dir.mktmpdir { |folder| Tf.load_model(model.export(folder)) }
      events = 0
      ActiveSupport::Notifications.subscribe("predict.tensorflow") { events += 1 }
      answers = served.predict_records(User.order(:id).limit(2)) + served.predict_records([User.new(plan: :free)])
      refusal = (model.fit(User.all, User.pluck(:churned)) rescue $!.message)
      row, label = Tf::Data::Dataset.from_records(User.select(:plan, :churned, :seen_at).limit(1), label: :churned).first
      [space.features.keys, history.history["val_accuracy"], answers.map { _1[:label] }, events, refusal,
       [row[:plan].value, row[:seen_at].value, label.value]]
    RUBY

    assert_equal [%w[spend visits plan], [1.0], [false, true, true], 2], [features, accuracy, labels, events]
    assert_match(/relation without an order/, refusal)
    assert_equal ["pro", "2020-01-02T00:00:00Z", false], first
  end

  def test_answers_and_labels_stay_with_their_rows
    aligned, own_hash, sides, refusal = with_database(<<~RUBY)
      User.connection.add_index(:users, :visits)
      User.define_method(:to_h) { {visits: -1} }
      space = Tf::Keras::FeatureSpace.new(visits: :float, name: "out").adapt([{visits: 0}])
      echo = Tf::Keras::Sequential.new([space]).compile(loss: :mse)
      served = Dir.mktmpdir { |folder| Tf.load_model(echo.export(folder)) }
      readers = [echo, served].map { |one| ->(rows) { one.predict_records(rows).map { _1[:out] } } }
      readers << ->(rows) { echo.predict(rows).value.flatten }
      aligned = readers.product([User.where(visits: 1..20), User.order(Arel.sql("RANDOM()")).limit(20)])
                       .map { |read, rows| (rows = rows.clone) && read.call(rows) == rows.map(&:visits) }
      paged = User.order(:plan, id: :desc).limit(3).tap(&readers.first)

      # Each epoch gives the same mean only if it has the same rows.
      model = Tf::Keras::Sequential.new([space, Tf::Keras::Layers::Dense.new(1)])
      model.compile(optimizer: Tf::Keras::Optimizers::SGD.new(0.0), loss: :mae)
      shuffled = User.order(Arel.sql("RANDOM()"))
      history = model.fit(shuffled, :parent_id, validation_split: 0.1, epochs: 3, verbose: 0).history
      model.fit(User.order(:id), User.order(:id).pluck(:visits), validation_split: 0.1, verbose: 0)
      [aligned << !paged.loaded?, readers.first.call([User.first]), history["val_loss"].uniq.size,
       (model.fit(shuffled, shuffled.pluck(:visits)) rescue $!.message)]
    RUBY

    assert_equal [[true] * 7, [7.0], 1], [aligned, own_hash, sides]
    assert_match(/without an order by its primary key/, refusal)
  end

  private

  def with_database(script)
    in_child("#{SCHEMA}\nrequire 'tensorflow/rails'\n#{script}",
             before: 'require "logger"; require "tmpdir"; require "active_record"')
  end
end
