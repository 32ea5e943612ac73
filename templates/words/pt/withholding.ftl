# Income tax that a buyer withholds.
reason-withholding_invalid-title = Retenção não confere
reason-withholding_invalid = { $check ->
    [rate] O valor retido não é uma percentagem da base com até duas casas decimais, que é o que o programa de faturação aceita.
    [buyer] O cliente não tem NIF, e um consumidor final não faz retenção na fonte.
   *[paid] O total menos a retenção não é o valor pago.
    }
reason-withholding_invalid-advice = Corrija a retenção ou o cliente, ou emita sem retenção.
fix-withholding-title = O cliente fez retenção na fonte
fix-withholding-about = A fatura mantém o total e o IVA, e indica a retenção. O recibo é do valor pago. Indique a taxa ou o valor.
fix-withholding-shortfall = Faltam { $amount } ao pagamento.
fix-withholding-rate = Taxa sobre a base (%)
fix-withholding-amount = Ou valor retido
fix-withholding-tax = Imposto
fix-withholding-tax-irs = IRS
fix-withholding-tax-irc = IRC
fix-withholding-always = Também nos próximos pagamentos deste cliente a que falte esta taxa, e em todas as suas faturas emitidas antes do pagamento
keep-withholding-title = Este cliente faz retenção na fonte
keep-withholding-about = A taxa passa a constar das próximas faturas a prazo deste cliente, e aplica-se aos pagamentos a que ela falte. Esta fatura fica como está. Para a alterar, substitua o documento.
keep-withholding = Guardar para as próximas vendas
sale-usual-withholding = Este cliente retém { $rate } ({ $tax }), taxa guardada para as suas próximas vendas.
audit-withholding_kept = Guardou a taxa de retenção de um cliente
replace-withholding = Retenção na fonte
replace-no-withholding = Emitir pelo total, sem retenção
refusal-withholding_and_none = Indicou uma retenção e também escolheu emitir sem ela. Deixe só uma das duas.
plan-withheld = Retenção na fonte a { $rate }
plan-payable = Líquido de retenção
refusal-withholding_missing = Indique a taxa ou o valor da retenção, só um dos dois.
refusal-withholding_rate_invalid = A taxa de retenção tem de ser superior a 0 e inferior a 100, com até duas casas decimais, como 11,5.
refusal-withholding_amount_invalid = O valor retido tem de ser superior a zero e inferior ao total da venda.
refusal-withholding_needs_rate = Para guardar a retenção para as próximas vendas, indique a taxa e não o valor.
refusal-withholding_needs_customer = Esta venda não tem cliente na Stripe, pelo que a retenção não pode ser guardada para as próximas vendas.
refund-withholding = A fatura tem retenção na fonte, pelo que a nota de crédito é superior a este valor e indica a diferença como retenção.
refusal-withholding_rate_low = Uma taxa a guardar para as próximas vendas tem de ser pelo menos 1. Indique-a em percentagem: 23, e não 0,23.
