# frozen_string_literal: true

require "test_helper"

class KerasFeatureSpaceTest < Minitest::Test
  Keras = Tf::Keras
  Space = Keras::FeatureSpace

  # For `values`, after adapting to `seen`. A copy from its config must agree.
  def encoded(kind, seen, values)
    space = Space.new({x: kind}, output_mode: :dict).adapt(seen.map { {x: _1} })
    copy = Space.from_config(JSON.parse(JSON.generate(space.get_config)))
    result, again = [space, copy].map { |one| one.call(values.map { {x: _1} })[:x].value }

    assert_equal result, again
    result
  end

  def test_an_empty_number_is_the_mean
    assert_equal [[7], [2], [2], [2], [1]], encoded(:float, [1, nil, 3], [7, nil, "", Float::NAN, true])
    assert_equal [[3], [0]], encoded(:float_normalized, [0, 4], [8, nil])
    assert_equal [[1]], encoded(:float_normalized, [4, 4], [5])
    assert_equal [[15], [5]], encoded(Space.float_rescaled(scale: 2, offset: 1), [1, 3], [7, nil])
    assert_equal [[1, 0, 0], [0, 1, 0]], encoded(Space.float_discretized(bin_boundaries: [1, 5]), [2, 4], [0, nil])
    assert_equal [[0], [3]], encoded(Space.float_discretized(num_bins: 4, output_mode: :int), [*1..100], [3, 99])
  end

  def test_an_empty_or_unseen_category_is_out_of_vocabulary
    assert_equal [[0, 1, 0], [0, 0, 1], [1, 0, 0], [1, 0, 0]],
                 encoded(:string_categorical, ["é", "é", 3, nil], ["é".encode("ISO-8859-1"), 3.0, nil, "z"])
    assert_equal [[1], [2], [0], [0], [0]], encoded(Space.integer_categorical(output_mode: :int), [0, 0, -1, nil],
                                                    [0, -1.0, nil, 0.5, 9])
    assert_equal [[0, 1], [1, 0]], encoded(:integer_categorical, [2**40], [2**40, (2**40) + 1])
    assert_equal [1, 0], encoded(:string_categorical, [*100..199], [199, nil]).map { _1.index(1) }
    assert_equal [[0, 1], [1, 0]], encoded(Space.string_categorical(max_tokens: 2), %w[a a b], %w[a b])
  end

  def test_hashes_and_crosses_are_those_of_the_layers
    hashing = Keras::Layers::Hashing.new(9)
    space = Space.new(a: Space.string_hashed(num_bins: 9, output_mode: :int), output_mode: :dict,
                      b: Space.integer_hashed(num_bins: 9, output_mode: :int),
                      crosses: [Space.cross(%i[a b], crossing_dim: 50, output_mode: :int)])
    bins = [hashing.call([["x"]]), hashing.call([[77]])]

    assert_equal [*bins, Keras::Layers::HashedCrossing.new(50).call(bins)], space.call([{a: "x", b: 77}]).values
  end

  def test_text
    assert_equal [[1, 1, 0], [0, 0, 0]], encoded(:text, ["The cat", "the", nil], ["the THE dog!", nil])
    assert_equal [[1, 2, 0]], encoded(Space.text(output_mode: :count), ["The cat", "the"], ["the THE dog!"])
    assert_in_delta Math.log(2), encoded(Space.text(output_mode: :tf_idf), ["The cat", "the"], ["cat"])[0][2], 1e-6
  end

  def test_it_maps_a_dataset
    space = Space.new(name: :string_categorical).adapt([{name: 1}])

    assert_equal [[0, 1], [1, 0]], Tf::Data::Dataset.from_tensor_slices(name: [1, 2]).batch(2).map(&space).first.value
  end

  def test_infer_says_what_it_left_out
    records = Array.new(30) do |n|
      {id: n * 3, row: n, age: n % 7, plan: %w[a b][n % 2], paid: n.odd?, bio: "one of #{n}", email: "u#{n}@x",
       site: "x", note: nil, at: Time.at(n), zip: (n * 9).to_s, secret: n % 2, churned: n.even?}
    end

    assert_equal <<~TEXT.chomp, Space.infer(records, label: :churned, except: :secret, name: "users").inspect
      #<TensorFlow::Keras::FeatureSpace "users" not adapted
        age: float_normalized
        plan: string_categorical
        paid: string_categorical
        bio: text
        id: left out (an id, by its name)
        row: left out (an id: it counts the records)
        email: left out (an id: most values come only once)
        site: left out (always the same)
        note: left out (always empty)
        at: left out (holds Time; give a number or a category made from it)
        zip: left out (numbers as text; convert them)
        secret: left out (as asked)
        churned: left out (the label)>
    TEXT
  end

  def test_infer_leaves_out_dates_that_come_as_text
    records = Array.new(30) do |n|
      time = Time.utc(2024, 1, 1 + (n % 3), 9, n)
      {age: n % 7, on: time.strftime("%F"), at: time.to_s, iso: time.strftime("%FT%T.%L%:z"),
       note: "#{time.strftime("%F %R")} rang back"}
    end
    space = Space.infer(records)

    assert_equal %w[age note], space.features.keys
    assert_equal %w[on at iso], space.inspect.scan(/(\w+): left out \(holds dates/).flatten
  end

  def test_mistakes_are_named
    assert_refused(/age must be one of float, /) { Space.new(age: :number) }
    assert_refused(/a cross takes two or more/) { Space.new(a: :float, b: :text, crosses: [%i[a b]]) }
    assert_refused(/needs a space with output_mode: :dict/) { Space.new(a: Space.string_hashed(output_mode: :int)) }
    assert_refused(/no record has "agee"/) { Space.new(agee: :float).adapt([{age: 1}]) }
    assert_refused(/age is empty in every record/) { Space.new(age: :float).adapt([{age: nil}]) }
    assert_refused(/age of record 1 must be a finite number/) do
      Space.new(age: :float).adapt({age: Tf.constant([1, 1 / 0.0])})
    end
    assert_refused(/n of record 0 must be a whole number/) { Space.new(n: :integer_categorical).adapt([{n: 0.5}]) }
    assert_refused(/age of record 1 must be a number, got "old"/) { Space.infer([{age: 1}, {age: "old"}]) }
  end

  def test_the_width_of_a_space_in_a_model_stays
    space = Space.new(plan: :string_categorical).adapt([{plan: "a"}])
    Keras::Sequential.new([space])
    error = assert_raises(Tf::FailedPreconditionError) { space.adapt([{plan: "a"}, {plan: "b"}]) }

    assert_match(/width of plan/, error.message)
  end
end
