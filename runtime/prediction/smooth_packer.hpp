#pragma once

#include <kermes/detail/smooth/packed_smooth.hpp>
#include <kermes/model.hpp>

namespace kermes::detail {

/// Some trees of a valid smooth model, laid out for kernels but still on the host.
class SmoothPacker {
 public:
  /// In the caller's units. Of a model that is not smooth it holds nothing.
  SmoothPacker(Model const& model, int first_tree, int end_tree);
  /// In the units that the trees see.
  SmoothPacker(SmoothModel const& model, int first_tree, int end_tree);

  std::vector<PackedInput> const& inputs() const { return inputs_; }

  /// place(vector) returns the address at which kernels will find a copy of the vector.
  template <class Place>
  PackedSmooth placed(Place const& place) const {
    return {int(inputs_.size()),
            axis_count_,
            int(outputs_.size()),
            int(trees_.size()),
            trees_.size() == 1 && trees_[0].grid_side > 0 && markers_.empty(),
            place(inputs_),
            place(outputs_),
            place(ranks_),
            place(trees_),
            place(terms_),
            place(nodes_),
            place(cells_),
            place(leaves_),
            place(axes_),
            place(bands_),
            place(errors_),
            place(guards_),
            place(coefficients_),
            int(markers_.size()),
            place(markers_)};
  }

 private:
  void add_tree(SmoothModel const& model, SmoothTree const& tree);
  void add_leaf(SmoothTree const& tree, SmoothLeaf const& leaf, int padded_terms);
  void add_guards(SmoothTree const& tree, SmoothLeaf const& leaf, PackedLeaf& packed, bool is_plane);
  void set_bands(int node, std::vector<LeafBands>& bands);
  void add_grid(SmoothModel const& model, std::size_t leaves, PackedSmoothTree& tree);

  int axis_count_;
  std::vector<PackedInput> inputs_;
  std::vector<PackedOutput> outputs_;
  std::vector<std::int32_t> ranks_;
  std::vector<PackedSmoothTree> trees_;
  std::vector<TermFactors> terms_;
  std::vector<BandedSplit> nodes_;
  std::vector<std::uint16_t> cells_;
  std::vector<PackedLeaf> leaves_;
  std::vector<LeafAxis> axes_;
  std::vector<LeafBands> bands_;
  std::vector<double> errors_;
  std::vector<PackedGuard> guards_;
  std::vector<double> coefficients_;
  std::vector<std::uint64_t> markers_;
};

}  // namespace kermes::detail
