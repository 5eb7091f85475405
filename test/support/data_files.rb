# frozen_string_literal: true

# A scratch folder for each test, and the means to write data files into it.
module DataFiles
  def setup = @folder = Dir.mktmpdir
  def teardown = FileUtils.rm_rf(@folder)

  def write(name, bytes) = File.join(@folder, name).tap { |path| File.binwrite(path, bytes) }
  def values(dataset) = dataset.each.map(&:value)

  def record_bytes(records)
    dataset = Tf::Data::Dataset.from_tensor_slices(records).engine.build
    Tf::RawOps.dataset_to_tf_record(input_dataset: dataset, filename: "#{@folder}/records", compression_type: "")
    File.binread("#{@folder}/records")
  end
end
