# frozen_string_literal: true

require "test_helper"

# An export holds the contents of its tables, wherever they came from.
class ExportedTablesTest < Minitest::Test
  WORDS = Tf::TensorSpec.new([nil], :string, name: "words")

  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def test_a_vocabulary_needs_its_file_no_more
    File.write(path = "#{@folder}/words.txt", "ruby\npython\n")
    table = Tf::Lookup::StaticVocabularyTable.new(Tf::Lookup::TextFileInitializer.new(path, :string, 0, :int64, -1), 1)
    File.delete(path)

    assert_equal [1, 2], exported("ids") { table[_1] }.predict(%w[python perl])[:output_0].value
  end

  def test_two_exports_keep_their_own_tables
    loaded = [1, 2].map do |value|
      exported("export#{value}") do |words|
        Tf::Lookup::StaticHashTable.new(Tf::Lookup::KeyValueTensorInitializer.new(%w[a], [value]), 0).lookup(words)
      end
    end

    assert_equal [[1, 0], [2, 0]], loaded.map { _1.predict(%w[a b])[:output_0].value }
  end

  def test_a_graph_runs_a_table_and_writes_it_out
    plans = Tf::Lookup::StaticHashTable.new(Tf::Lookup::KeyValueTensorInitializer.new(%w[pro], [1]), -1)
    graph = Tf::Graph.new
    words = graph.as_default { Tf.placeholder(:string, [nil]) }
    graph.as_default { plans.lookup(words, name: "ids") }
    nodes = Tf.const_get(:Native).decode_proto(:GraphDefOutline, graph.to_graph_def)[:node]

    assert_equal [1, -1], Tf::Session.new(graph).run("ids:0", feed: {words => %w[pro x]}).value
    assert_equal ["^table/Import"], nodes.find { _1[:name] == "init" }[:input]
  end

  private

  def exported(name, &)
    Tf::SavedModel.save(Tf.function(input_signature: [WORDS], &), "#{@folder}/#{name}")
    Tf.load_model("#{@folder}/#{name}")
  end
end
