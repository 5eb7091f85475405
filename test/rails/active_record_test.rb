# frozen_string_literal: true

require "test_helper"

# On a real SQLite database. A tensor must do just what its value does.
class ActiveRecordTest < Minitest::Test
  parallelize_me!

  ACTIVE_RECORD = 'require "logger"; require "active_record"'
  SCHEMA = <<~RUBY
    ActiveRecord::Base.establish_connection(adapter: "sqlite3", database: ":memory:")
    ActiveRecord::Base.connection.create_table(:users) do |table|
      table.decimal :price, precision: 20, scale: 4
      table.float :risk
      table.integer :visits, :plan, :parent_id, default: 0
      table.boolean :churned
      table.string :label
      table.binary :bytes
      table.json :embedding, :settings
      table.text :history
    end
    class User < ActiveRecord::Base
      plans = {free: 0, pro: 1}
      ActiveRecord::VERSION::MAJOR < 7 ? enum(plan: plans) : enum(:plan, plans)
      ActiveRecord::VERSION::MAJOR < 7 ? serialize(:history, JSON) : serialize(:history, coder: JSON)
      store_accessor :settings, :weight
      alias_attribute :cost, :price
      has_many :children, class_name: "User", foreign_key: :parent_id, inverse_of: :parent
      belongs_to :parent, class_name: "User", optional: true
    end
  RUBY

  def setup = needs("active_record", "sqlite3")

  def test_each_way_to_write_stores_the_value
    values = {"price" => 12.25, "risk" => 0.5, "visits" => 3, "plan" => 1, "churned" => false, "label" => "spam",
              "bytes" => "ab", "embedding" => [[1.5, 2.5]], "history" => [7]}
    rows = with_database(<<~RUBY)
      writes = [
        ->(values) { User.create!(values) },
        ->(values) { User.create!.update!(values) },
        ->(values) { User.new.tap { |user| values.each { |name, value| user[name] = value } }.save! },
        ->(values) { User.create!.update_columns(values) },
        ->(values) { User.create! && User.update_all(values) },
        ->(values) { User.insert_all([values]) },
        ->(values) { User.upsert(values.merge("id" => Tf.constant(5))) },
        ->(values) { User.find_or_create_by!(values.except("embedding", "history")).update!(values) }
      ]
      writes.product([Tf::Tensor, Tf::Variable]).map do |write, kind|
        User.delete_all
        write.call(#{values}.transform_values { kind.new(_1) })
        User.last.attributes.slice(*#{values.keys})
      end
    RUBY

    assert_equal [values.merge("price" => "12.25", "plan" => "pro")] * 16, rows
  end

  def test_tensors_inside_values_and_as_increments
    assert_equal [{"top" => [1, 2]}, 0.5, "16777217.5", 6], with_database(<<~RUBY)
      user = User.create!(embedding: {top: Tf.constant([1, 2]).entries}, weight: Tf.constant(0.5), price: 2**24)
      weight = user.weight
      user.increment!(:price, Tf.constant(1.5))
      user.decrement!(:visits, Tf.constant(2))
      User.update_counters(Tf.constant(user.id), visits: Tf.constant(8))
      user.reload
      [user.embedding, weight, user.price, user.visits]
    RUBY
  end

  def test_a_column_of_one_value_takes_a_tensor_of_one_element
    stored, *messages = with_database(<<~RUBY)
      user = User.create!(cost: Tf.constant([[0.5]]), churned: Tf.constant([false]), label: Tf.constant(["a"]))
      refusals = %i[price churned].map do |name|
        user.update!(name => Tf.constant([1, 2]))
      rescue Tf::InvalidArgumentError => e
        e.message
      end
      [user.reload.slice(:price, :churned, :label).values, *refusals]
    RUBY

    assert_equal ["0.5", false, "a"], stored
    assert_equal ["User#price holds one decimal", "User#churned holds one boolean"], messages.map { _1[/[^,]*/] }
  end

  def test_each_way_to_ask_finds_what_the_value_does
    answers = with_database(<<~'RUBY')
      3.times { |n| User.create!(id: n + 1, label: "n#{n}", churned: n != 1, risk: n / 2.0, plan: n % 2, parent_id: 1) }
      asks = [
        [2, -> { User.where(id: _1) }], [[1, 3], -> { User.where(id: _1) }], [2, -> { User.where(id: [_1, 3]) }],
        [2, -> { User.where(id: Set[_1, 3]) }], [2, -> { User.where(users: {id: _1}) }], [1, -> { User.where(plan: _1) }],
        [false, -> { User.where(churned: _1) }], ["n1", -> { User.where.not(label: _1) }], [1, -> { User.where(parent: _1) }],
        [0.5, -> { User.where(risk: _1..) }], [0.5, -> { User.where("risk > ?", _1) }],
        [[1, 3], -> { User.where("id IN (:ids)", ids: _1) }], [false, -> { User.where(User.arel_table[:churned].eq(_1)) }],
        [false, -> { User.group(:id).having(churned: _1) }], [2, -> { User.where(id: 1).rewhere(id: _1) }],
        [2, -> { User.find(_1) }], [[3, 1], -> { User.find(_1) }], [[3, 1], -> { User.all.find(_1) }],
        [2, -> { User.first.children.load.find(_1) }], [false, -> { User.find_by(churned: _1) }],
        ["n1", -> { User.find_by_label(_1) }], [2, -> { User.exists?(_1) && User.first }], [2, -> { User.limit(_1) }],
        [2, -> { User.find_by_sql(["SELECT * FROM users WHERE id = ?", _1]) }]
      ]
      asks.map { |value, ask| [value, Tf.constant(value)].map { |given| Array(ask.call(given)).map(&:id) } }
    RUBY

    answers.each_with_index do |(by_value, by_tensor), index|
      refute_empty by_value
      assert_equal by_value, by_tensor, "question #{index}"
    end
  end

  def test_what_holds_no_tensor_is_left_alone
    assert_equal [true, true, "TensorFlow::Tensor"], with_database(<<~RUBY)
      User.attribute :scratch
      User.define_method(:features=) { |features| self.label = features.class.name }
      ring = [].tap { _1 << _1 }
      user = User.new(scratch: ring, features: Tf.constant([1]))
      [user.scratch.equal?(ring), User.where(id: User.select(:id)).none?, user.label]
    RUBY
  end

  def test_active_record_may_load_after_the_gem_or_be_in_use_before_it
    check = "User.create!(churned: Tf.constant(false)).reload.churned"

    assert_equal [false], [in_child("Tf.library_version; #{ACTIVE_RECORD}; #{SCHEMA}; #{check}")]
    assert_equal [false], [in_child(check, before: "#{ACTIVE_RECORD}; #{SCHEMA}; User.where(id: 1).create!")]
  end

  private

  # BigDecimals come back as Strings.
  def with_database(script) = in_child("#{SCHEMA}\nbegin\n#{script}\nend.as_json", before: ACTIVE_RECORD)
end
