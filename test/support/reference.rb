# frozen_string_literal: true

require "cgi"
require "json"

# What YARD makes of a project with .yardopts, set against the modules that are really loaded.
class Reference
  # Writes the pages to ARGV[0], and prints what is in the registry.
  SCRIPT = <<~'RUBY'
    require "json"
    require "yard"
    YARD::Logger.instance.io = $stderr
    YARD::CLI::Yardoc.run("--output-dir", ARGV[0])
    serializer = YARD::Serializers::FileSystemSerializer.new
    entries = YARD::Registry.all.to_h do |object|
      holder = object.is_a?(YARD::CodeObjects::NamespaceObject) ? object : object.namespace
      tags = object.tags(:overload).flat_map(&:tags) + object.tags
      examples = tags.select { |tag| tag.tag_name == "example" }.map(&:text)
      [object.path, {comment: object.docstring.to_s, examples:, file: object.file, line: object.line,
                     page: serializer.serialized_path(holder), type: object.type, name: object.name}]
    end
    puts JSON.generate([entries, PublicAPI.hidden])
  RUBY
  # YARD writes these for an attribute that has no comment.
  FILLER = /\A(Returns the value of attribute|Sets the attribute) /
  STRUCT_METHODS = Struct.new(:field).singleton_methods(false).freeze

  # By path, such as "TensorFlow::Math.add" or "TensorFlow::Tensor#shape".
  attr_reader :entries

  # `output` is what SCRIPT printed, `folder` has its pages, and `root` is the live top module.
  def initialize(output, folder, root)
    @entries, @hidden = JSON.parse(output)
    @pages = Dir.glob("**/*.html", base: folder).to_h do |page|
      [page, CGI.unescapeHTML(File.read("#{folder}/#{page}", encoding: "UTF-8"))]
    end
    @root = root
  end

  # The public names that have no entry, no comment or no place on a page.
  def undocumented
    missing = public_names.reject { |paths| paths.any? { documented?(_1) || @hidden.include?(_1) } }
    missing.map(&:first).uniq
  end

  # The entries that are not public.
  def not_public = entries.keys - public_names.flatten - constructors

  # The pages that belong to no entry.
  def stray_pages = @pages.keys.grep(/\A#{@root}/) - entries.values.map { _1["page"] }

  private

  def documented?(path)
    entry = entries[path] or return false
    commented = !entry["comment"].strip.empty? && !FILLER.match?(entry["comment"])
    (commented || struct_members.include?(path)) && shown?(entry)
  end

  def shown?(entry)
    page = @pages[entry["page"]] or return false
    # YARD puts an alias's anchor in single quotes.
    anchor = /id=["']#{Regexp.escape(entry["name"])}=?-(constant|class_method|instance_method)["']/
    %w[module class].include?(entry["type"]) || page.match?(anchor)
  end

  # A class's comment speaks for its constructor, and a Struct's for its members.
  def constructors = modules.map { |owner| "#{owner}#initialize" }

  def struct_members
    @struct_members ||= modules.select { _1 < Struct }.flat_map do |struct|
      struct.members.flat_map { |member| ["#{struct}##{member}", "#{struct}##{member}="] }
    end
  end

  def constants_in(owner)
    owner.constants(false).each_with_object({}) do |name, found|
      path = "#{owner}::#{name}"
      value = found[path] = owner.const_get(name)
      found.merge!(constants_in(value)) if value.is_a?(Module) && value.name == path
    end
  end

  def constants = @constants ||= {@root.name => @root, **constants_in(@root)}
  def modules = @modules ||= constants.values.grep(Module).uniq

  # For each public thing, the paths at which it may be documented: its own, then its ancestors'.
  def public_names
    @public_names ||= constants.keys.map { [_1] } + modules.flat_map do |owner|
      homes = [owner] | (owner.ancestors & modules)
      class_methods = own_methods(owner.singleton_class) - generated_class_methods(owner)
      class_methods.map { |name| homes.map { "#{_1}.#{name}" } } +
        own_methods(owner).map { |name| homes.map { "#{_1}##{name}" } }
    end
  end

  # Those that the gem defines, and not Ruby or another library.
  def own_methods(holder)
    holder.public_instance_methods.select do |name|
      holder.instance_method(name).owner.inspect.match?(/\b#{@root}\b|\A#<(Module|Class):0x/)
    end
  end

  # RawOps defines an op at its first use, and `RawOps.describe` is the reference for those.
  def generated_class_methods(owner)
    return STRUCT_METHODS if owner < Struct
    return [] unless owner == Tf::RawOps

    (own_methods(owner.singleton_class) - [:send]).select { Tf.const_get(:Dispatch)::OpCatalog.find(_1) }
  end
end
