package bugs_test

const (
	wrongValues = " differ from "
	escapes     = "" // --strict passes the wrong kernel; docs/strict.md says why
)

// escapesClang casts an element of a declared array, whose own alignment Clang then takes for the vector's.
const escapesClang = "float4_in_a_padded_tile"

// findings has, for each job, words that the report on its wrong kernel must contain.
var findings = map[string]string{
	// arithmetic.yaml
	"maximum_from_flt_min":       wrongValues,
	"minimum_padded_with_zeros":  wrongValues,
	"floats_ordered_as_integers": wrongValues,
	"tree_for_powers_of_two":     wrongValues,
	"sum_kept_in_half":           wrongValues,
	"float_function_of_a_double": wrongValues,
	"softmax_without_its_shift":  escapes,
	"running_sum_not_rescaled":   wrongValues,
	"quantiser_truncates":        wrongValues,
	"bfloat_by_truncation":       wrongValues,
	"product_widened_too_late":   "signed integer overflow",
	"mean_of_an_empty_group":     "integer division by zero",

	// barriers.yaml
	"no_barrier_after_load":                "data race on shared variable tile",
	"tile_refilled_too_soon":               "data race on shared variable left",
	"barrier_outside_the_tree":             "data race on shared variable part",
	"scan_in_place":                        "data race on shared variable part",
	"scratch_reused_by_a_second_reduction": "data race on shared variable part",
	"broadcast_without_barrier":            "data race on shared variable base",
	"cleared_while_others_add":             "data race on shared variable sum",
	"read_while_others_add":                "data race on shared variable sum",
	"barrier_inside_the_branch":            "wait at different barriers",
	"barrier_in_an_uneven_loop":            wrongValues,
	"return_before_filling_the_tile":       "read of unwritten shared memory",
	"fence_for_a_barrier":                  "data race on shared variable tile",
	"flag_reset_while_it_is_read":          "data race on shared variable busy",

	// bounds.yaml
	"no_bound":                       "out-of-bounds read of x[1003]",
	"bound_off_by_one":               "out-of-bounds read of x[1003]",
	"load_before_bound":              "out-of-bounds read of x[1003]",
	"vector_tail_dropped":            "never written",
	"vector_tail_overread":           "out-of-bounds read of 16 bytes from x[1000]",
	"unrolled_bound_tests_the_first": "out-of-bounds read of x[1003]",
	"prefetch_past_the_end":          "out-of-bounds read of x[1024]",
	"edge_masked_by_a_product":       "out-of-bounds read of x[-1]",
	"one_bound_for_two_axes":         "data race on y",
	"clamp_to_the_size":              "out-of-bounds read of x[1961]",
	"tile_without_halo":              "out-of-bounds index 128",
	"dynamic_shared_carved_in_bytes": "out-of-bounds write of dynamic shared memory",
	"signed_byte_as_bin":             "out-of-bounds atomic update of counts[-",
	"constant_table_too_short":       "out-of-bounds read of global variable levels",
	"local_array_too_short":          "out-of-bounds index 4",
	"ignored_label_used_as_index":    wrongValues,

	// indexing.yaml
	"transpose_with_one_stride":         "out-of-bounds write of y[1961]",
	"leading_dimension_ignored":         wrongValues,
	"grid_stride_of_one_block":          "data race on y",
	"batch_offset_forgotten":            wrongValues,
	"block_size_of_the_other_axis":      "never written",
	"unsigned_index_below_zero":         "index -1 wraps",
	"remainder_of_a_negative":           "out-of-bounds read of x[-5]",
	"product_overflows_before_division": "signed integer overflow",
	"offset_in_32_bits":                 escapes,
	"float4_on_any_row":                 "needs a multiple of 16",
	"word_read_from_a_packed_block":     "needs a multiple of 4",
	"doubles_after_ints_in_shared":      "needs a multiple of 8",
	"float4_in_a_padded_tile":           "needs a multiple of 16",

	// races.yaml
	"histogram_without_atomics":         "data race on counts",
	"blocks_add_without_atomics":        "data race on y",
	"test_then_exchange":                "data race on y",
	"counter_read_after_its_atomic":     "data race on count",
	"first_block_clears_the_total":      "data race on y",
	"last_block_without_fence":          "data race on parts",
	"unlock_without_fence":              "data race on y",
	"fence_of_too_small_a_scope":        "data race on y",
	"block_barrier_for_the_grid":        "data race on squares",
	"neighbours_share_a_byte":           "data race on packed",
	"index_stored_beside_an_atomic_max": "data race on best",
	"reversed_in_place":                 "data race on x",
	"workspace_shared_by_all_blocks":    "data race on work",

	// state.yaml
	"accumulator_unset":             "local variable that was never set",
	"accumulators_half_cleared":     wrongValues,
	"maximum_unset":                 escapes,
	"idle_lanes_unset":              wrongValues,
	"bins_cleared_one_a_thread":     "atomic update of unwritten shared memory",
	"slots_of_absent_warps":         "read of unwritten shared memory",
	"adds_into_an_uncleared_output": "read of y[0] before",
	"output_times_a_beta_of_zero":   "read of y[0] before",
	"zeros_left_to_the_allocator":   "never written",
	"input_used_as_scratch":         "goes only to const pointers",
	"rotation_reads_what_it_wrote":  wrongValues,
	"ticket_counter_never_reset":    "pass = 1",
	"path_without_return":           "without returning a value",

	// warps.yaml
	"shuffles_start_at_16":             "passes with warps of 32",
	"warp_taken_for_64_lanes":          wrongValues,
	"ballot_kept_in_32_bits":           "passes with warps of 32",
	"broadcast_without_width":          "passes with warps of 32",
	"volatile_for_lockstep":            "data race on shared variable part",
	"vote_for_a_syncwarp":              "data race on shared variable kept",
	"syncwarp_between_warps":           "data race on shared variable part",
	"shuffle_from_lanes_that_returned": "which took no part",
	"full_mask_in_a_branch":            "waits for lanes of its mask",
	"mask_of_the_lower_half":           "leaves out the lane",
	"scan_adds_in_the_low_lanes":       wrongValues,
	"leader_taken_for_lane_0":          wrongValues,
}
