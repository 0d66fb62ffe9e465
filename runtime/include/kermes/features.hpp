#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <kermes/transforms.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace kermes {

/// An input or output of a model. Names are optional, but all features have one or none has.
struct Field {
  std::string name;
  std::string unit;
  std::string note;
  Scaling scaling;
};

struct Feature : Field {
  /// Values are category codes, truncated to integers.
  bool categorical = false;
  /// The name of each code, where known.
  std::vector<std::string> categories;
  /// For models from LightGBM: values within 1e-35 of zero are missing.
  bool zero_is_missing = false;
  /// Values and thresholds are compared as doubles, not as float32. Training sets it where the rows need it.
  bool is_double = false;

  /// Whether it says no more than a default one.
  bool is_blank() const {
    return name.empty() && unit.empty() && note.empty() && scaling.is_identity() && !categorical &&
           categories.empty() && !zero_is_missing && !is_double;
  }
};

/// Features, used like a vector. One takes memory only once it has been reached through a list that is not const, so
/// the many blank columns of a sparse matrix cost nothing.
class FeatureList {
 public:
  /// @cond
  template <class List>
  class Iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = Feature;
    using difference_type = std::ptrdiff_t;
    using reference = decltype(std::declval<List&>()[0]);
    using pointer = std::remove_reference_t<reference>*;

    Iterator() = default;
    Iterator(List& list, std::size_t index) : list_(&list), index_(index) {}

    reference operator*() const { return (*list_)[index_]; }
    pointer operator->() const { return &**this; }
    Iterator& operator++() { return *this = *this + 1; }
    Iterator operator++(int) { return std::exchange(*this, *this + 1); }
    Iterator operator+(difference_type steps) const { return {*list_, index_ + steps}; }
    difference_type operator-(Iterator other) const { return difference_type(index_ - other.index_); }
    bool operator==(Iterator other) const { return index_ == other.index_; }
    bool operator!=(Iterator other) const { return index_ != other.index_; }

   private:
    List* list_ = nullptr;
    std::size_t index_ = 0;
  };
  /// @endcond

  FeatureList() = default;
  /// That many blank features.
  explicit FeatureList(std::size_t count) : size_(count) {}
  /// @name Vector interface
  /// @{
  /// As in std::vector.
  FeatureList(std::initializer_list<Feature> features) : FeatureList(std::vector<Feature>(features)) {}
  FeatureList(std::vector<Feature> features) {
    for (Feature& feature : features) push_back(std::move(feature));
  }
  operator std::vector<Feature>() const { return {begin(), end()}; }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

  Feature const& operator[](std::size_t index) const {
    // On the heap, as C++20 would initialise a static one at compile time, and C++17 in the same program at run time.
    static Feature const* const blank = new Feature();
    auto const found = stored_.find(index);
    return found == stored_.end() ? *blank : found->second;
  }
  Feature& operator[](std::size_t index) { return stored_[index]; }
  Feature const& back() const { return (*this)[size_ - 1]; }
  Feature& back() { return (*this)[size_ - 1]; }

  Iterator<FeatureList const> begin() const { return {*this, 0}; }
  Iterator<FeatureList const> end() const { return {*this, size_}; }
  Iterator<FeatureList> begin() { return {*this, 0}; }
  Iterator<FeatureList> end() { return {*this, size_}; }

  void resize(std::size_t count) { stored_.erase(stored_.lower_bound(size_ = count), stored_.end()); }
  void clear() { resize(0); }
  Feature& emplace_back() { return stored_[size_++]; }
  void push_back(Feature feature) { emplace_back() = std::move(feature); }
  /// @}

  /// The features that take memory, by index. All others are blank.
  std::map<std::size_t, Feature> const& stored() const { return stored_; }

  /// The features from `first` up to `end`.
  FeatureList slice(std::size_t first, std::size_t end) const {
    FeatureList part(end - first);
    for (auto at = stored_.lower_bound(first); at != stored_.lower_bound(end); ++at)
      part[at->first - first] = at->second;
    return part;
  }

 private:
  std::size_t size_ = 0;
  std::map<std::size_t, Feature> stored_;
};

}  // namespace kermes
