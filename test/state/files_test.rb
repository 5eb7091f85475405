# frozen_string_literal: true

require "test_helper"

# Saves touch only what is theirs, and whatever was saved can be read.
class SavedFilesTest < Minitest::Test
  Checkpoint = Tf::Train::Checkpoint
  Manager = Tf::Train::CheckpointManager
  ODD_NAMES = ["run [lr=0.1]", "a\\b", "*", "?", "{a,b}", " a\n\"b ", "\xff", "é".b, "gs://bucket", "~",
               "~nobody-at-all", "%s"].freeze

  def setup
    @folder = File.realpath(Dir.mktmpdir)
    @model = Tf::Keras::Sequential.new([Tf::Keras::Input([1]), Tf::Keras::Layers::Dense.new(1, use_bias: false)])
    @checkpoint = Checkpoint.new(model: @model)
  end

  def teardown = FileUtils.rm_rf(@folder)

  def set(value) = @model.tap { _1.set_weights([[[value]]]) }
  def weight = @model.weights.first.value.flatten.first
  def served(path) = Tf.load_model(path).predict([[1]]).values.first.value.flatten.first
  def restored(path) = set(-1) && @checkpoint.restore(path) && weight
  def loaded(path) = set(-1) && @model.load_weights(path) && weight
  def names(prefixes) = prefixes.map { File.basename(_1) }
  def mode(path) = File.stat(path).mode & 0o777

  def test_any_name_of_a_folder_or_a_file
    ODD_NAMES.each.with_index(1) do |name, value|
      path = "#{@folder}/#{name}/#{name}"
      set(value)
      prefix = Manager.new(@checkpoint, File.dirname(path), checkpoint_name: File.basename(path)).save

      assert_equal prefix, Tf::Train.latest_checkpoint(File.dirname(path))
      assert_equal [value] * 5, [restored(prefix), restored(File.dirname(path)), served(@model.export(path)),
                                 served(@model.save("#{path}.keras")),
                                 loaded(@model.save_weights("#{path}.weights.h5"))]
    end
  end

  def test_relative_names_in_an_ascii_locale
    Dir.mkdir(here = "#{@folder}/é[")

    assert_equal [[1, 1]] * 3, in_child(<<~RUBY, env: {"LC_ALL" => "C"}, chdir: here)
      value = Tf::Variable.new(1)
      checkpoint = Tf::Train::Checkpoint.new(value:)
      ["~draft", "\\u00fc/~x", "s3://a/b"].map do |name|
        checkpoint.save(name)
        Tf::SavedModel.save(Tf.function(input_signature: []) { value + 0 }, name)
        value.assign(0)
        [checkpoint.restore(File.dirname(name)) && value.to_i, Tf.load_model(name).predict[:output_0].to_i]
      end
    RUBY
  end

  def test_an_export_leaves_other_files_and_the_folder_itself
    path = @model.export("#{@folder}/m")
    foreign = %w[labels.txt assets.extra/warmup assets/words variables/notes].map { File.join(path, _1) }
    [*foreign, "#{path}/fingerprint.pb"].each { |file| FileUtils.mkdir_p(File.dirname(file)) && File.write(file, file) }
    File.symlink("nowhere", "#{path}/link")
    inodes = -> { [path, *foreign].map { File.stat(_1).ino } }
    before = inodes.call

    [2, 3].each { |value| assert_equal value, set(value) && served(@model.export(path)) }
    assert_equal [foreign, before], [foreign.map { File.read(_1) }, inodes.call]
    assert_equal %w[assets assets.extra labels.txt link saved_model.pb variables], Dir.children(path).sort
    assert_equal [3, ["m"]], [Dir.children("#{path}/variables").size, Dir.children(@folder)]
  end

  def test_a_file_written_during_an_export_stays
    FileUtils.mkdir_p("#{@folder}/m/logs")
    Dir.mkdir("#{@folder}/staging")
    Tf.const_get(:Files)::FolderSwap.for("#{@folder}/m", "#{@folder}/staging") do
      File.write("#{@folder}/m/logs/new", "text")
    end

    assert_equal "text", File.read("#{@folder}/m/logs/new")
  end

  def test_an_export_where_folders_cannot_be_swapped
    path = @model.export("#{@folder}/m")
    File.write("#{path}/labels.txt", "cat")
    set(2)
    without_folder_swaps { @model.export(path) }

    assert_equal [2, "cat"], [served(path), File.read("#{path}/labels.txt")]
  end

  # As on a file system that cannot do it.
  def without_folder_swaps
    native = Tf.const_get(:Native).singleton_class
    exchange = native.instance_method(:exchange)
    native.remove_method(:exchange)
    native.define_method(:exchange) { |*| false }
    yield
  ensure
    native.remove_method(:exchange)
    native.define_method(:exchange, exchange)
  end

  def save_each_kind(folder)
    [@model.save("#{folder}/m.keras"), @model.save_weights("#{folder}/m.weights.h5"), @model.export("#{folder}/e"),
     @checkpoint.write("#{folder}/c")]
  end

  def test_modes_stay
    save_each_kind(@folder)
    @checkpoint.save("#{@folder}/n")
    paths = -> { Dir.glob("#{@folder}/**/*").grep_v(/n-\d/) }
    paths.call.each { |path| File.chmod(File.directory?(path) ? 0o700 : 0o600, path) }
    save_each_kind(@folder)
    @checkpoint.save("#{@folder}/n")

    assert_equal [0o600, 0o700], paths.call.map { mode(_1) }.uniq.sort
  end

  def test_links_stay_and_lead_to_the_new_save
    save_each_kind("#{@folder}/real")
    Dir.children("#{@folder}/real").each { |name| File.symlink("real/#{name}", "#{@folder}/#{name}") }
    [2, 3].each do |value|
      set(value)
      save_each_kind(@folder)

      [@folder, "#{@folder}/real"].each do |folder|
        assert_equal [value] * 4, [served("#{folder}/m.keras"), loaded("#{folder}/m.weights.h5"), served("#{folder}/e"),
                                   restored("#{folder}/c")]
      end
      assert_equal(["real"], Dir.children(@folder).reject { File.symlink?("#{@folder}/#{_1}") })
    end
  end

  def test_a_link_to_what_is_still_to_be_made
    %w[m.keras e].each { |name| File.symlink("real-#{name}", "#{@folder}/#{name}") }
    @model.save("#{@folder}/m.keras")
    @model.export("#{@folder}/e")

    assert_equal [weight] * 2, [served("#{@folder}/real-m.keras"), served("#{@folder}/real-e")]
  end

  def test_failures_name_their_cause
    File.write("#{@folder}/file", "")
    File.mkfifo("#{@folder}/pipe.keras")

    assert_refused(/File exists/, Tf::FailedPreconditionError) { @checkpoint.save("#{@folder}/file/c") }
    assert_refused(/it is a fifo/, Tf::FailedPreconditionError) { @model.save("#{@folder}/pipe.keras") }
    assert_refused(/too long/) { @model.save("#{@folder}/#{"a" * 300}.keras") }
    assert_refused(/is no path/) { @model.export("a\0b") }
    assert_refused(/other than a SavedModel/, Tf::AlreadyExistsError) { @model.export("#{@folder}/file") }
    assert_equal [0, %w[file pipe.keras]], [@checkpoint.save_counter.to_i, Dir.children(@folder).sort]
  end

  def test_managers_that_share_a_folder_keep_to_their_own
    regular, best = %w[ckpt ckpt-best].map { Manager.new(@checkpoint, @folder, checkpoint_name: _1, max_to_keep: 2) }
    by_hand = @checkpoint.save("#{@folder}/ckpt-7")

    assert_equal [by_hand, nil], [regular.latest_checkpoint, best.latest_checkpoint]
    [best, regular, regular, regular, best].each(&:save)

    assert_equal [%w[ckpt-4 ckpt-5], %w[ckpt-best-2 ckpt-best-6]], [regular, best].map { names(_1.checkpoints) }
    assert_equal %w[ckpt-5 ckpt-best-6], names([regular.latest_checkpoint, Tf::Train.latest_checkpoint(@folder)])
    assert_path_exists "#{by_hand}.index"
  end

  def test_a_save_does_not_look_at_each_earlier_checkpoint
    manager = Manager.new(@checkpoint, @folder, max_to_keep: nil)
    file_calls = Array.new(12) do
      calls = 0
      trace = TracePoint.new(:c_call) { |point| calls += 1 if point.self.equal?(File) }
      trace.enable
      manager.save
      trace.disable
      calls
    end

    assert_equal [file_calls[2], 12], [file_calls.last, manager.checkpoints.size]
  end
end
