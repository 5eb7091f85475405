# frozen_string_literal: true

require "test_helper"

class GraphTest < Minitest::Test
  def setup
    @graph = Tf::Graph.new
    @x, @weight, @loss, @train = @graph.as_default do
      x = Tf.placeholder(:float, [nil, 1], name: "x")
      weight = Tf::Variable.new([[1.0]], name: "w")
      loss = Tf.reduce_mean(Tf.square(Tf.matmul(x, weight)), name: "loss")
      [x, weight, loss, Tf::Train::GradientDescentOptimizer.new(0.25).minimize(loss)]
    end
    @session = Tf::Session.new(@graph)
  end

  def test_a_step_gives_the_loss_before_the_update
    assert_equal [nil, Tf.constant(1.0)], @session.run([@train, @loss], feed: {@x => [[1]]})
    assert_equal [[0.5]], @weight.value
  end

  def test_feeds_and_fetches_by_name
    assert_equal({loss: Tf.constant(4.0)}, @session.run({loss: "loss:0"}, feed: {"x" => [[2]]}))
    assert_equal [[1.0]], @session.run("w").value
  end

  def test_mistakes_in_a_run
    assert_refused(/no "xx".*\["x"\]/, Tf::NotFoundError) { @session.run(@loss, feed: {"xx" => [[1]]}) }
    assert_refused(/placeholder "x".*needs a value/) { @session.run(@loss) }
    assert_refused(/x:0: expected shape \[nil, 1\], got \[1\]/) { @session.run(@loss, feed: {@x => [1]}) }
    assert_refused(/not in this graph/) { Tf::Session.new(Tf::Graph.new).run(@loss) }
  end

  def test_mistakes_raise_where_the_node_is_added
    @graph.as_default do
      assert_refused(/MatMul.*\[nil, 1\].*\[2, 2\]/m) { Tf.matmul(@x, Tf.eye(2)) }
      assert_refused(/expected float, got int32/) { @x + Tf.constant(1) }
      assert_refused(/\[1, 1\].*\[2\]/) { @weight.assign([1, 2]) }
    end
  end

  def test_an_assignment_runs_only_when_fetched
    assignment = @graph.as_default { @weight.assign_add([[2]]) }

    assert_equal [[[1]], [[3]], [[3]]], [@weight.value, @session.run(assignment).value, @weight.value]
  end

  def test_an_op_without_outputs_takes_a_name
    @graph.as_default { Tf.assign_add_variable_op(@weight, [[2]], name: "grow") }

    assert_equal [nil, [[3]]], [@session.run("grow"), @weight.value]
  end

  def test_names_are_unique
    names = @graph.as_default { Array.new(2) { Tf.constant(1, name: "x").name } }

    assert_equal %w[x_1:0 x_2:0], names
  end

  def test_gradients
    gradient, = @graph.as_default { Tf.gradients(@loss, @x) }

    assert_equal [[1], [3]], @session.run(gradient, feed: {@x => [[1], [3]]}).value
  end

  def test_graph_def_holds_the_nodes
    %w[MatMul Placeholder loss init].each { |word| assert_includes @graph.to_graph_def, word }
  end

  def test_a_users_text_stays_text_in_dot
    name = 'a"]; evil [label="\N &amp; <b>'
    @graph.as_default { Tf::Variable.new(1, name:) + 1 }
    system("dot", "-V", err: File::NULL) or skip "Graphviz is not installed"
    svg, = Open3.capture2("dot", "-Tsvg", stdin_data: @graph.to_dot)

    assert_equal @graph.operations.size, svg.scan('class="node"').size
    assert_includes svg, 'a&quot;]; evil [label=&quot;\N &amp;amp; &lt;b&gt;'
  end
end
